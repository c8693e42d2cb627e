#include "stages/delta/marks.h"

#include <fmt/core.h>

#include <charconv>
#include <string_view>

#include "stages/delta/snapshot.h"

namespace distributary::delta {
namespace {

constexpr std::string_view prefix = "distributary/";

std::string id_of(const Mark& mark) {
  return fmt::format("{}{:016x}/{:016x}/{:d}/{}/{}", prefix, mark.key.hash, mark.head, mark.complete,
                     mark.gaps_as_text(), mark.key.load_id);
}

std::optional<Mark> mark_in(const Json& transaction) {
  const std::string& id = transaction["appId"].text();
  const size_t fixed_part = id_of({}).size() - 1;
  const size_t gaps_end = id.find('/', fixed_part);
  if (gaps_end == std::string::npos || !id.starts_with(prefix)) return std::nullopt;
  Mark mark{{static_cast<uint64_t>(transaction["version"].to_integer().value_or(0)), 0, id.substr(gaps_end + 1)}};
  mark.read_gaps(std::string_view(id).substr(fixed_part));
  const char* head = std::from_chars(&id[prefix.size()], &id[fixed_part - 1], mark.key.hash, 16).ptr + 1;
  if (head < &id[fixed_part - 1]) std::from_chars(head, &id[fixed_part - 1], mark.head, 16);
  mark.complete = id[fixed_part - 2] == '1';
  return id_of(mark) == id ? std::optional(mark) : std::nullopt;
}

}  // namespace

Json transaction_of(const Mark& mark, bool is_dropped) {
  return Json::object({{"appId", id_of(mark)},
                       {"version", Json::integer(is_dropped ? 0 : mark.key.bytes)},
                       {"lastUpdated", now_in_milliseconds()}});
}

bool is_dropped_mark(const Json& transaction) {
  const std::optional<Mark> mark = mark_in(transaction);
  return mark && mark->key.bytes == 0;
}

void add_mark(const Json& transaction, Marks& marks) {
  if (const std::optional<Mark> mark = mark_in(transaction); mark && mark->key.bytes != 0)
    marks.emplace(mark->key, *mark);
}

}  // namespace distributary::delta
