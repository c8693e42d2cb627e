// Between rows and Arrow's layout of columns.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "engine/base/buffer.h"
#include "stages/delta/parquet.h"
#include "stages/delta/row_set.h"

namespace distributary::delta {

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
// Whether a file of `rows` rows that start with these has few enough different values.
[[nodiscard]] bool suits_dictionary(const ColumnView& view, const ColumnType& type, size_t rows_in_view, size_t rows);

class ColumnBuilder {
 public:
  // Builds the listed columns of `table`, and passes over the others.
  ColumnBuilder(const Table& table, std::span<const uint32_t> columns, size_t most_rows);

  // The group lasts until the next call.
  const RowGroup& build(std::span<const RowRef> rows);

 private:
  enum class Form : uint8_t { passed_over, text, eight_bytes, narrower, single, bit };

  struct Array {
    Form form = Form::passed_over;
    size_t width = 0;
    size_t count = 0;  // Of values.
    std::vector<uint8_t> validity;
    std::vector<int32_t> offsets;
    Buffer values;
  };

  static void put(Array& array, size_t row, std::string_view bytes);

  std::span<const uint32_t> columns_;
  std::vector<Array> arrays_;  // By column of the table.
  RowGroup group_;
};

}  // namespace distributary::delta
