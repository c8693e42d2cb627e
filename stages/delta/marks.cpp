#include "stages/delta/marks.h"

#include <charconv>
#include <optional>
#include <string_view>

#include "engine/base/time_text.h"
#include "stages/delta/snapshot.h"

namespace distributary::delta {
namespace {

constexpr std::string_view old_prefix = "distributary/";
constexpr std::string_view mark_prefix = "distributary/history/";

uint64_t version_in(const Json& transaction) {
  return static_cast<uint64_t>(transaction["version"].to_integer().value_or(0));
}

std::optional<OldMark> old_mark_in(const Json& transaction) {
  std::string_view id = transaction["appId"].text();
  const auto take_hash = [&](uint64_t& hash) {
    constexpr size_t digits = 16;
    if (id.size() < digits || std::from_chars(id.data(), id.data() + digits, hash, 16).ptr != id.data() + digits)
      return false;
    id.remove_prefix(digits);
    return take(id, '/');
  };
  OldMark mark;
  if (!take_in_any_case(id, old_prefix) || !take_hash(mark.hash) || !take_hash(mark.head) ||
      !(take(id, '0') || take(id, '1')) || !take(id, '/') || id.find('/') == std::string_view::npos)
    return std::nullopt;
  mark.bytes = version_in(transaction);
  mark.gaps = id.substr(0, id.find('/'));
  mark.load_id = id.substr(mark.gaps.size() + 1);
  return mark;
}

Json transaction_of(const std::string& id, uint64_t version) {
  return Json::object({{"appId", id}, {"version", Json::integer(version)}, {"lastUpdated", now_in_milliseconds()}});
}

}  // namespace

bool is_mark(const Json& transaction) {
  return transaction["appId"].text().starts_with(mark_prefix) || old_mark_in(transaction);
}

bool is_dropped_mark(const Json& transaction) { return version_in(transaction) == 0 && is_mark(transaction); }

StoredMarks marks_in(const Transactions& transactions) {
  StoredMarks marks;
  for (const auto& [id, transaction] : transactions) {
    if (version_in(transaction) == 0) continue;
    if (id.starts_with(mark_prefix)) {
      marks.mark = TableMark::parse(id.substr(mark_prefix.size()) + '@' + transaction["version"].text());
    } else if (std::optional<OldMark> old = old_mark_in(transaction)) {
      marks.old.push_back(std::move(*old));
    }
  }
  return marks;
}

std::vector<Json> transactions_for(const TableMark& mark, const Transactions& stored) {
  const std::string own_id = mark == TableMark() ? "" : std::string(mark_prefix) + mark.name();
  std::vector<Json> changed;
  for (const auto& [id, transaction] : stored) {
    if (id != own_id && version_in(transaction) != 0 && is_mark(transaction)) changed.push_back(transaction_of(id, 0));
  }
  if (!own_id.empty()) changed.push_back(transaction_of(own_id, mark.number()));
  return changed;
}

}  // namespace distributary::delta
