#include "stages/delta/unity/marks.h"

#include <algorithm>

#include "engine/base/names.h"
#include "engine/base/unicode.h"

namespace distributary::delta {
namespace {

// Of a name, and of a property's value on the open-source server.
constexpr size_t longest_text = 255;
constexpr const char* owner_key = "distributary.owner";
constexpr const char* ref_key = "distributary.ref";
constexpr const char* sequence_key = "distributary.commit_sequence";
constexpr const char* time_key = "distributary.commit_time";

std::string safe_name(const std::string& name) {
  std::string safe;
  for (const char byte : name)
    safe += is_ascii_letter(byte) || is_ascii_digit(byte) || byte == '-' ? to_ascii_lower(byte) : '_';
  return shorten_to(longest_text, safe == name ? safe : safe + hash_suffix(name));
}

}  // namespace

std::string unity_schema_name(const std::string& ref) { return safe_name(ref); }

std::string unity_table_name(const std::string& name) {
  std::string folded = to_lower(name);
  std::ranges::replace(folded, '-', '_');
  return safe_name(folded);
}

Json make_marks(const UnityTarget& target, const std::optional<CommitOrder>& order) {
  Json marks = Json::object({{owner_key, shorten_to(longest_text, target.owner)}, {ref_key, target.ref}});
  if (order) {
    marks.set(sequence_key, std::to_string(order->sequence));
    marks.set(time_key, std::to_string(order->time));
  }
  return marks;
}

bool is_owned(const Json& described, const UnityTarget& target) {
  return described["properties"][owner_key] == Json(shorten_to(longest_text, target.owner));
}

std::string marked_ref(const Json& described) { return described["properties"][ref_key].text(); }

bool is_older(const Json& table, const Json& other) {
  bool older = false;
  for (const char* key : {sequence_key, time_key}) {
    const std::optional<int64_t> own = table["properties"][key].to_integer();
    const std::optional<int64_t> others = other["properties"][key].to_integer();
    if (!own || !others || *own > *others) return false;
    older = older || *own < *others;
  }
  return older;
}

}  // namespace distributary::delta
