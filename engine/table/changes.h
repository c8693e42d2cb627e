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
#include "engine/stage/version.h"
#include "engine/table/table.h"

namespace distributary {

// The columns of an encoded row: all of a table's, but for those that the destination is left to fill.
struct RowLayout {
  TablePtr table;
  uint64_t fingerprint;  // The table's. Each worker has its own copy of a version.
  std::vector<uint32_t> left_out;
};

// Follows a row that its destination may refuse. The record's text comes next, if there is a reject file to put it in.
struct RowOrigin {
  uint64_t line;
  uint64_t text_size;
};

struct Change {
  enum class Action : uint8_t {
    put,
    erase,  // The row with this row's key.
    skip,
    // The rest never reach a TableWriter.
    activate,  // An ACTIVATE_VERSION that closes its sync.
    announce,  // One that opens it.
    mention,   // One that closes it if the table has rows of its version.
  };

  const RowLayout* layout;  // Null unless it has a row.
  const char* data;         // The row, and then its origin. Padded.
  uint64_t position;        // Where its message starts in its input.
  int64_t version;
  uint32_t size;
  Action action;
  bool has_origin : 1 = false;   // See RowOrigin.
  bool is_outdated : 1 = false;  // It is skipped for its version, and not because it was loaded before.
  // These two are for an ACTIVATE_VERSION.
  bool adopts : 1 = false;  // Rows of no version came in this run, and belong to it.
  bool is_keyed : 1 = false;

  [[nodiscard]] std::string_view row() const { return {data, size}; }
  [[nodiscard]] RowOrigin origin() const {
    RowOrigin origin{};
    if (has_origin) std::memcpy(&origin, data + size, sizeof origin);
    return origin;
  }
  [[nodiscard]] std::string_view input_text() const { return {data + size + sizeof(RowOrigin), origin().text_size}; }
  // All that `data` points at.
  [[nodiscard]] std::string_view bytes() const {
    return {data, size + (has_origin ? sizeof(RowOrigin) + origin().text_size : 0)};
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
