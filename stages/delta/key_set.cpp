#include "stages/delta/key_set.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "engine/base/hash.h"
#include "engine/columnar/row_key.h"

namespace distributary::delta {

using Base = ColumnType::Base;

KeySet::KeySet(const Table& table, const std::vector<std::string>& key, std::vector<RowRef>& rows)
    : table_(table), same_columns_(table.size()), ranges_(key.size()) {
  std::iota(same_columns_.begin(), same_columns_.end(), 0U);
  for (const std::string& name : key) columns_.push_back(table.find(name));
  auto kept = rows.rbegin();
  for (const RowRef& row : rows | std::views::reverse) {
    const std::string_view bytes = key_of(row, table_, columns_, joined_);
    const uint64_t hash = hash_of(bytes);
    if (find(bytes, hash) != nullptr) continue;
    index_.insert(hash, &keys_.emplace_back(copies_.copy(bytes)));
    note_range(row);
    *kept++ = row;
  }
  rows.erase(rows.begin(), kept.base());
}

const std::string_view* KeySet::find(std::string_view key, uint64_t hash) const {
  return index_.find(hash, [&](std::string_view known) { return known == key; });
}

void KeySet::note_range(const RowRef& row) {
  for (size_t at = 0; at < columns_.size(); ++at) {
    const std::optional<std::string_view> bytes = row.find(columns_[at]);
    Range& range = ranges_[at];
    if (bytes && table_[columns_[at]].type.base == Base::integer) {
      range.least_integer = std::min(range.least_integer, read_as<int64_t>(bytes->data()));
      range.greatest_integer = std::max(range.greatest_integer, read_as<int64_t>(bytes->data()));
    } else if (bytes) {
      range.least_text = std::min(range.least_text.value_or(*bytes), *bytes);
      range.greatest_text = std::max(range.greatest_text, *bytes);
    }
  }
}

bool KeySet::may_be_in(const Json& add) const {
  const Json statistics = Json::parse(add["stats"].text()).value_or(Json());
  for (size_t at = 0; at < columns_.size(); ++at) {
    const Column& column = table_[columns_[at]];
    const Json& least = statistics["minValues"][column.name];
    const Json& greatest = statistics["maxValues"][column.name];
    const Range& range = ranges_[at];
    if (column.type.base == Base::integer) {
      if (range.greatest_integer < least.to_integer().value_or(INT64_MIN) ||
          range.least_integer > greatest.to_integer().value_or(INT64_MAX))
        return false;
    } else if (column.type.base == Base::text && least.is(Kind::string) && greatest.is(Kind::string)) {
      // Some writers cut a bound short and do not raise it.
      if (range.greatest_text < least.text() ||
          range.least_text.value_or("").substr(0, greatest.text().size()) > greatest.text())
        return false;
    }
  }
  return true;
}

bool KeySet::has_key_of(std::string_view row) {
  const std::string_view bytes =
      key_of({row.data(), &same_columns_, static_cast<uint32_t>(row.size()), false}, table_, columns_, joined_);
  return find(bytes, hash_of(bytes)) != nullptr;
}

}  // namespace distributary::delta
