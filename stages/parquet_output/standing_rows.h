// Which of a stream's rows are left once keys, deletions and versions have had their effect. It keeps a few numbers for
// each row, and none of its values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <vector>

#include "engine/columnar/row_set.h"
#include "engine/table/store.h"

namespace distributary::parquet_output {

class StandingRows final : public VersionedRows {
 public:
  explicit StandingRows(const Table& table);

  // Rows are numbered as they are added. `row` has been conformed to the table.
  void add(const RowRef& row, int64_t version);
  void add_outdated();
  [[nodiscard]] RowCounts count_rows(LoadedTable& table) override;
  void retire(LoadedTable& table, const std::set<int64_t>& versions, int64_t adopting) override;
  // Lets the last row of each key replace the others. Call it before the next three.
  void settle_keys();

  [[nodiscard]] bool stands(size_t row) const { return stands_[row]; }
  [[nodiscard]] int64_t version_of(size_t row) const { return versions_[row]; }
  [[nodiscard]] uint64_t superseded() const { return superseded_; }
  [[nodiscard]] bool has_adopted() const { return has_adopted_; }

 private:
  // With 128 bits, no two keys share a hash.
  struct KeyedRow {
    uint64_t high;
    uint64_t low;
    size_t row;
    auto operator<=>(const KeyedRow&) const = default;
  };

  const Table& table_;
  std::vector<uint32_t> key_;
  std::vector<KeyedRow> keyed_;
  size_t settled_ = 0;  // How many of those are in order, each the last of its key.
  std::vector<bool> stands_;
  std::vector<int64_t> versions_;
  uint64_t superseded_ = 0;
  bool has_adopted_ = false;
  Buffer scratch_;
};

}  // namespace distributary::parquet_output
