#include "engine/columnar/columnar_store.h"

#include <algorithm>

#include "engine/base/names.h"
#include "engine/columnar/row_format.h"

namespace distributary {
namespace {

using Base = ColumnType::Base;

}  // namespace

ColumnarStore::ColumnarStore(size_t memory, size_t tables_in_transaction)
    : TableStore({.columns = 30'000,
                  .key_bytes = SIZE_MAX,
                  .values_that_always_fit = SIZE_MAX,
                  .text_holds_nul = true,
                  .names_ignore_case = true,
                  .tables_in_transaction = tables_in_transaction,
                  .bytes_in_memory = memory / 10 * 6,
                  .bytes_for_commit = memory / 16,
                  .bytes_for_table = memory / 16,
                  .commit_interval_ms = 30'000}) {}

std::string ColumnarStore::column_name(std::string name) const {
  constexpr size_t longest_in_unity = 255;
  std::ranges::replace(name, ' ', '_');
  return shorten_to(longest_in_unity, name);
}

ColumnType ColumnarStore::nearest_type(const ColumnType& wanted) const {
  const ColumnType widest_decimal{Base::decimal, decimal_digits, usual_scale};
  switch (wanted.base) {
    case Base::decimal:
      return wanted.size == 0 || wanted.size > widest_decimal.size ? widest_decimal : wanted;
    case Base::timestamp:
    case Base::local_timestamp:
      return ColumnType::of(Base::timestamp);
    case Base::jsonb:
      return ColumnType::of(Base::json);
    case Base::text:
    case Base::other:
      return ColumnType::of(Base::text);
    default:
      return wanted;
  }
}

void ColumnarStore::encode(const RowLayout& layout, std::span<const Value> values, Buffer& out) const {
  encode_row(*layout.table, values, out);
}

}  // namespace distributary
