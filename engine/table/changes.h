// What one batch does to one table, in input order.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "engine/base/buffer.h"
#include "engine/table/table.h"

namespace distributary {

// The columns of an encoded row: all of a table's, but for those that the destination is left to fill.
struct RowLayout {
  TablePtr table;
  uint64_t fingerprint;  // The table's. Each worker has its own copy of a version.
  std::vector<uint32_t> left_out;
};

struct Change {
  enum class Action : uint8_t {
    put,
    erase,     // The row with this row's key.
    activate,  // Retires rows of lower versions, and rows of none.
    adopt,     // The same, but rows of no version came in this run, and get this one.
    skip,      // It was loaded before.
  };

  const RowLayout* layout;  // Null unless it has a row.
  const char* data;         // The row, or a version. Padded.
  uint64_t position;        // Where its message starts in its input.
  uint32_t size;
  Action action;

  [[nodiscard]] std::string_view row() const { return {data, size}; }
  [[nodiscard]] int64_t version() const {
    int64_t version = 0;
    std::memcpy(&version, data, sizeof version);
    return version;
  }
};

struct Changes {
  std::vector<Change> list;
  std::optional<Buffer> bytes = {};  // If they are not the batch's.
};

// A table's rows lie scattered among those of the others, so whoever reads them in turn asks for them early.
template <class Row>
[[gnu::always_inline]] inline void prefetch_row_after(std::span<const Row> rows, size_t at) {
  constexpr size_t rows_ahead = 10;
  constexpr size_t most_bytes = 512;
  constexpr size_t cache_line = 64;
  if (at + rows_ahead >= rows.size()) return;
  const Row& row = rows[at + rows_ahead];
  for (size_t offset = 0; offset < std::min<size_t>(row.size + cache_line - 1, most_bytes); offset += cache_line) {
    __builtin_prefetch(row.data + offset);
    asm volatile("");  // Or the compiler drops a loop that has no effect.
  }
}

}  // namespace distributary
