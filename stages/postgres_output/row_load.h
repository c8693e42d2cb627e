// Loads rows whose columns have the same types: straight into the table where that is right, and otherwise by way of a
// temporary table in which the last row of each key wins.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "engine/table/changes.h"
#include "stages/postgres_output/open_table.h"

namespace distributary::postgres {

class RowLoad {
 public:
  // `definition` is the latest of the rows' tables; the others lack only its last columns.
  RowLoad(OpenTable& target, const Table& definition, std::span<const Change> rows);

  // Returns how many rows were superseded. `has_met_key` remembers that this table's keys have recurred before.
  uint64_t run(bool& has_met_key);

 private:
  // The rows that leave the same columns to the table.
  struct Group {
    std::vector<std::string> columns;
    std::vector<const Change*> rows;
  };

  [[nodiscard]] bool copy_unless_key_recurs();
  void copy(const std::string& relation, const Group& group, std::optional<int> tag) const;
  uint64_t merge();
  void stage();
  [[nodiscard]] std::string storing(size_t group) const;
  [[nodiscard]] std::string assignments(const Group& group, std::string_view source) const;

  OpenTable& target_;
  Connection& connection_;
  const Table& definition_;
  std::span<const Change> rows_;
  std::vector<std::string> key_;
  bool key_is_enforced_;
  bool has_deletions_ = false;
  std::vector<Group> groups_;
  std::vector<uint32_t> retyped_;  // Columns that another load has made since, with another type.
};

}  // namespace distributary::postgres
