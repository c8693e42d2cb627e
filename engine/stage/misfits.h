// Counts the values that their columns cannot hold.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "distributary/error.h"

namespace distributary {

struct Misfit {
  std::string_view table;
  std::string_view column;
  std::string_view type;  // The column's. Empty if the table has no such column, and no room for it.
  std::string_view kind;  // Of the value, as in `text`.
};

class Misfits {
 public:
  struct Count {
    std::string table;
    std::string column;
    std::string type;
    std::string kind;
    uint64_t values;
    uint32_t first_line;  // Within the chunk.

    [[nodiscard]] Problem warning() const;
  };

  void count(const Misfit& misfit, uint32_t line);
  // One for each column, in order of appearance.
  [[nodiscard]] const std::vector<Count>& counts() const { return counts_; }

 private:
  std::vector<Count> counts_;
  std::unordered_map<uint64_t, size_t> indexes_;
};

}  // namespace distributary
