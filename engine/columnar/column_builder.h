// Turns rows into columns in Arrow's layout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "engine/base/buffer.h"
#include "engine/columnar/column_view.h"
#include "engine/columnar/row_set.h"

namespace distributary {

class ColumnBuilder {
 public:
  // Builds the listed columns of `table`, and passes over the others. The group lasts until the next call.
  const RowGroup& build(const Table& table, std::span<const uint32_t> columns, std::span<const RowRef> rows);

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

  static void prepare(Array& array, const ColumnType& type, size_t rows);
  static void put(Array& array, size_t row, std::string_view bytes);

  std::vector<Array> arrays_;  // By column of the table.
  RowGroup group_;
};

}  // namespace distributary
