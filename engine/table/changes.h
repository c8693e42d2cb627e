// What one batch does to one table, in input order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

#include "engine/base/buffer.h"
#include "engine/table/table.h"

namespace distributary {

// The columns of an encoded row: all of a table's, but for those that the destination is left to fill.
struct RowLayout {
  TablePtr table;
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
  size_t offset;            // Of its bytes: the row, or a version.
  uint64_t position;        // In its input: the end of the message before.
  uint32_t size;
  Action action;
};

struct Changes {
  std::vector<Change> list;
  Buffer bytes;

  [[nodiscard]] std::string_view row(const Change& change) const { return {bytes.data() + change.offset, change.size}; }
  [[nodiscard]] int64_t version(const Change& change) const {
    int64_t version = 0;
    std::memcpy(&version, row(change).data(), sizeof version);
    return version;
  }
};

}  // namespace distributary
