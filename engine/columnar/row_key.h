#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "engine/columnar/row_set.h"

namespace distributary {

// Bytes that are equal for rows whose values in these columns are. They lie in `scratch`.
inline std::string_view key_of(const RowRef& row, const Table& table, std::span<const uint32_t> columns,
                               Buffer& scratch) {
  scratch.clear();
  for (const uint32_t column : columns) {
    const std::optional<std::string_view> bytes = row.find(column);
    if (!bytes) continue;
    // Minus zero is zero.
    const bool is_zero = table[column].type.base == ColumnType::Base::number && read_as<double>(bytes->data()) == 0;
    put_value(scratch, column, is_zero ? "" : *bytes);
  }
  return scratch.view();
}

}  // namespace distributary
