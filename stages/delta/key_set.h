// The keys of some rows, to find the stored rows that they replace.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string_view>
#include <vector>

#include "distributary/json.h"
#include "engine/base/arena.h"
#include "engine/base/hash_index.h"
#include "engine/columnar/row_set.h"

namespace distributary::delta {

class KeySet {
 public:
  // Keeps only the last of `rows` for each key.
  KeySet(const Table& table, const std::vector<std::string>& key, std::vector<RowRef>& rows);

  [[nodiscard]] const std::vector<uint32_t>& columns() const { return columns_; }
  // False only if the file's statistics rule every key out.
  [[nodiscard]] bool may_be_in(const Json& add) const;
  // `row` is encoded with the table's own columns.
  [[nodiscard]] bool has_key_of(std::string_view row);

 private:
  [[nodiscard]] const std::string_view* find(std::string_view key, uint64_t hash) const;
  void note_range(const RowRef& row);

  // Of one column of the key. A default one holds nothing.
  struct Range {
    int64_t least_integer = INT64_MAX;
    int64_t greatest_integer = INT64_MIN;
    std::optional<std::string_view> least_text;
    std::string_view greatest_text;
  };

  const Table& table_;
  std::vector<uint32_t> columns_;
  ColumnMap same_columns_;
  std::vector<Range> ranges_;
  std::deque<std::string_view> keys_;
  HashIndex<std::string_view> index_;
  Buffer joined_;
  Arena copies_;
};

}  // namespace distributary::delta
