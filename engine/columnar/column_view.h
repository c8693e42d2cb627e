// Columns in Arrow's layout, and how to read them.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "engine/table/column_type.h"

namespace distributary {

// The bytes of one value in Arrow's layout; zero for text, and for booleans, which are bits.
constexpr size_t width_of(const ColumnType& type) {
  using Base = ColumnType::Base;
  switch (type.base) {
    case Base::integer:
    case Base::number:
      return static_cast<size_t>(type.size) / 8;
    case Base::timestamp:
    case Base::local_timestamp:
      return 8;
    case Base::date:
      return 4;
    case Base::decimal:
      return 16;
    default:
      return 0;
  }
}

constexpr bool is_text(const ColumnType& type) {
  return type.base == ColumnType::Base::text || type.base == ColumnType::Base::json;
}

// One column of some rows, in Arrow's layout. The memory is someone else's.
struct ColumnView {
  size_t nulls = 0;
  const uint8_t* validity = nullptr;  // May be null if there are no nulls.
  const char* values = nullptr;
  const int32_t* offsets = nullptr;  // For text.
};

struct RowGroup {
  size_t rows = 0;
  std::vector<ColumnView> columns;
};

inline bool is_set(const void* bits, size_t at) {
  return (static_cast<const uint8_t*>(bits)[at / 8] >> (at % 8) & 1) != 0;
}
inline bool has_value(const ColumnView& view, size_t row) {
  return view.nulls == 0 || (view.validity != nullptr && is_set(view.validity, row));
}
inline std::string_view text_at(const ColumnView& view, size_t row) {
  return {view.values + view.offsets[row], view.values + view.offsets[row + 1]};
}

// Calls `visit(row)` for each row that has a value, until it returns false. Nulls cost no branch.
template <class Visit>
void for_each_valid_row(const ColumnView& view, size_t rows, const Visit& visit) {
  for (size_t first = 0; first < rows; first += 64) {
    const size_t count = std::min<size_t>(64, rows - first);
    uint64_t bits = ~uint64_t{0};
    if (view.nulls != 0) std::memcpy(&bits, view.validity + first / 8, (count + 7) / 8);
    for (bits &= ~uint64_t{0} >> (64 - count); bits != 0; bits &= bits - 1) {
      if (!visit(first + static_cast<size_t>(std::countr_zero(bits)))) return;
    }
  }
}

// A value as a row has it. It may point into `scratch`.
[[nodiscard]] std::string_view value_at(const ColumnView& view, const ColumnType& type, size_t row, int64_t& scratch);

}  // namespace distributary
