#include "engine/columnar/row_set.h"

#include <algorithm>
#include <numeric>
#include <string>

#include "engine/columnar/column_view.h"
#include "engine/json/strings.h"
#include "engine/time/instant.h"

namespace distributary {
namespace {

using Base = ColumnType::Base;

void add_member(std::string& object, const std::string& column, const std::string& json) {
  // A member that lost the column to this value may be there under its name already.
  const std::string name = quote(object.find(quote(column)) == std::string::npos ? column : column + "#0");
  object.erase(std::min(object.rfind('}'), object.size()));
  object += (object.empty() ? "{" : object == "{" ? "" : ",") + name + ':' + json + '}';
}

}  // namespace

std::optional<std::string> converted(std::string_view bytes, const ColumnType& from, const ColumnType& to) {
  if (from == to) return std::string(bytes);
  if (to == ColumnType::of(Base::text)) return text_of(from, bytes);
  if (to.base == Base::json) return json_of(from, bytes);
  if (from.base == Base::date && to.base == Base::timestamp)
    return std::string(bytes_of(read_as<int64_t>(bytes.data()) * seconds_per_day * 1'000'000));
  if (from.base != Base::integer && from.base != Base::number && from.base != Base::decimal) return std::nullopt;
  const std::string number = text_of(from, bytes).value_or("");
  const bool fits = to.base == Base::decimal ? Digits::of(number).fit(to)
                                             : from.base == Base::integer && to == ColumnType::of(Base::number) &&
                                                   is_exact_as_double(number);
  return fits ? bytes_from(to, number) : std::nullopt;
}

void RowSet::meet(const TablePtr& table) {
  last_table_ = table.get();
  last_columns_ = &versions_.try_emplace(last_table_, Version{table, {}}).first->second.columns;
}

void RowSet::conform(GrowingTable& definition) {
  std::unordered_map<const ColumnMap*, const Table*> to_convert;
  for (auto& [table, version] : versions_) {
    version.columns.clear();
    for (uint32_t column = 0; column < table->size(); ++column) {
      const uint32_t own = version.columns.emplace_back(definition.find_or_add((*table)[column]));
      const ColumnType& type = definition.table()[own].type;
      if (type != (*table)[column].type || (is_text(type) && definition.is_partition(own)))
        to_convert[&version.columns] = table;
    }
  }
  if (to_convert.empty()) return;
  for (RowRef& row : rows) {
    if (const auto from = to_convert.find(row.columns); from != to_convert.end())
      convert(row, *from->second, definition);
  }
}

void RowSet::add_value(RowRef& row, const Table& table, uint32_t column, std::string_view bytes) {
  Buffer out;
  for_each_value(row.bytes(), [&](uint32_t own, std::string_view value) {
    put_value(out, (*row.columns)[own], value);
    return true;
  });
  put_value(out, column, bytes);
  replace(row, out.view(), table);
}

// `bytes` has the table's own columns.
void RowSet::replace(RowRef& row, std::string_view bytes, const Table& table) {
  while (same_columns_->size() < table.size()) same_columns_->push_back(static_cast<uint32_t>(same_columns_->size()));
  row = {copy(bytes).data(), same_columns_.get(), static_cast<uint32_t>(bytes.size()), row.is_deletion};
}

void RowSet::convert(RowRef& row, const Table& from, GrowingTable& definition) {
  const Table& table = definition.table();
  const uint32_t unmapped = table.find(unmapped_column);
  std::string object(row.find(unmapped).value_or(""));
  Buffer out;
  for_each_value(row.bytes(), [&](uint32_t own, std::string_view bytes) {
    const uint32_t column = (*row.columns)[own];
    if (column == unmapped) return true;
    const std::optional<std::string> value = converted(bytes, from[own].type, table[column].type);
    // Readers take an empty partition value for null.
    if (value && !(value->empty() && definition.is_partition(column))) {
      put_value(out, column, *value);
    } else {
      add_member(object, table[column].name, json_of(from[own].type, bytes).value_or("null"));
    }
    return true;
  });
  if (!object.empty()) put_value(out, definition.find_or_add({unmapped_column, ColumnType::of(Base::json)}), object);
  replace(row, out.view(), table);
}

}  // namespace distributary
