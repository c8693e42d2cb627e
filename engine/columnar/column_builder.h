// Turns rows into columns in Arrow's layout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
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

  // What placing a value touches. It is small, so that those of a wide table stay in the cache.
  struct Target {
    Form form = Form::passed_over;
    uint8_t width = 0;
    uint8_t* validity = nullptr;
    char* values = nullptr;  // For text, its offsets.
    Buffer* text = nullptr;
  };

  void prepare(const Table& table, std::span<const uint32_t> columns, size_t rows);
  static void put_rarer(const Target& target, size_t row, std::string_view bytes);

  std::vector<Target> targets_;  // By column of the table.
  std::deque<Buffer> texts_;
  Buffer fixed_;  // Every buffer whose size the number of rows decides.
  RowGroup group_;
};

}  // namespace distributary
