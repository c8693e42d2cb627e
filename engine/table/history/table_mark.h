// What a table's own commit says about how far along the history it is.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/table/history/entry.h"

namespace distributary {

// The table has every segment that feeds it and is numbered below `count`, but for the `missing` ones.
struct TableMark {
  uint64_t history = 0;  // Its id. Zero for a table that has had no input.
  uint32_t count = 0;
  uint16_t check = 0;  // Of the last of those segments. It shows a history that was cut back, and has grown again.
  NumberSet missing = {};

  [[nodiscard]] bool has(uint32_t segment) const { return segment < count && !missing.contains(segment); }

  // For a store, a mark is a name that seldom changes and a number that only grows. Its text is both.
  [[nodiscard]] std::string name() const;
  [[nodiscard]] uint64_t number() const { return uint64_t{count} << 16 | check; }
  [[nodiscard]] std::string text() const { return name() + '@' + std::to_string(number()); }
  // What is no mark's text gives one that fits no history, and whose own text is the like.
  [[nodiscard]] static TableMark parse(std::string_view text);

  bool operator==(const TableMark&) const = default;
};

struct StoredMarks {
  TableMark mark;
  std::vector<OldMark> old = {};  // A table that has these has no other, and gives them up for its first.
};

}  // namespace distributary
