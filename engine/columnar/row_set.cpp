#include "engine/columnar/row_set.h"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <string>

#include "engine/columnar/column_view.h"
#include "engine/json/decimal.h"
#include "engine/json/strings.h"

namespace distributary {
namespace {

using Base = ColumnType::Base;

// Whether the double's shortest digits, which are what a reader gets back, are the integer's.
bool is_exact_as_double(int64_t integer) {
  constexpr int64_t always_exact = int64_t{1} << 53;
  if (integer >= -always_exact && integer <= always_exact) return true;
  std::array<char, 32> text{};
  const char* end =
      std::to_chars(text.begin(), text.end(), static_cast<double>(integer), std::chars_format::scientific).ptr;
  const Decimal shortest = Decimal::parse({text.data(), end}).value_or(Decimal());
  return (integer < 0 ? "-" : "") + shortest.digits + std::string(static_cast<size_t>(shortest.exponent), '0') ==
         std::to_string(integer);
}

// For a column that has widened, or that another load has made since with another type.
std::optional<std::string> converted(std::string_view bytes, const ColumnType& from, const ColumnType& to) {
  if (from == to) return std::string(bytes);
  if (to == ColumnType::of(Base::text)) return text_of(from, bytes);
  if (to.base == Base::json) return json_of(from, bytes);
  if (from.base != Base::integer || to != ColumnType::of(Base::number)) return std::nullopt;
  const auto integer = read_as<int64_t>(bytes.data());
  return is_exact_as_double(integer) ? std::optional(std::string(bytes_of(static_cast<double>(integer))))
                                     : std::nullopt;
}

void add_member(std::string& object, const std::string& column, const std::string& json) {
  // A member that lost the column to this value may be there under its name already.
  const std::string name = quote(object.find(quote(column)) == std::string::npos ? column : column + "#0");
  object.erase(std::min(object.rfind('}'), object.size()));
  object += (object.empty() ? "{" : object == "{" ? "" : ",") + name + ':' + json + '}';
}

}  // namespace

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
  same_columns_->resize(definition.table().size());
  std::iota(same_columns_->begin(), same_columns_->end(), 0U);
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
  row = {copy(out.view()).data(), same_columns_.get(), static_cast<uint32_t>(out.size()), row.is_deletion};
}

}  // namespace distributary
