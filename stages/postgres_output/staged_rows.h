// Rows in a temporary table, and the statements that merge them into their own: the last row of each key wins.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "stages/postgres_output/open_table.h"
#include "stages/postgres_output/row_groups.h"

namespace distributary::postgres {

// Whether the table itself keeps this key unique.
[[nodiscard]] bool enforces_key(const Table& stored, const std::vector<std::string>& key);
// The columns that another load has made since `definition`, with another type.
[[nodiscard]] std::vector<uint32_t> retyped_columns(const Table& stored, const Table& definition);

class StagedRows {
 public:
  StagedRows(OpenTable& target, const Table& definition, RowGroups rows);

  // Both return how many rows were superseded, and change nothing that a savepoint cannot undo.
  uint64_t merge_all();
  // Rows are counted as in `RowGroups::rows`. Call prepare_for_parts() first.
  uint64_t merge_part(size_t first, size_t end);
  void prepare_for_parts();
  // Runs the statements on no rows, so that only what fails regardless of them does.
  void merge_nothing();
  void drop();

  // Those deletions that no later row of their key follows.
  [[nodiscard]] std::set<size_t> final_deletions();
  // An identity column whose stored value stands against a record's, which goes to `_unmapped_data`; or empty.
  [[nodiscard]] const std::string& contested_identity() const { return contested_identity_; }

 private:
  void retype(const Table& definition);
  void find_fixed_identities();
  void keep_contested_identities(bool among_staged);
  [[nodiscard]] std::set<size_t> rows_from(const std::string& query);
  [[nodiscard]] std::set<int> all_groups() const;
  [[nodiscard]] std::string same_key() const;
  [[nodiscard]] std::string merging(const std::string& source, const std::set<int>& groups) const;
  [[nodiscard]] std::string inserting(const std::string& source, int group) const;
  [[nodiscard]] std::string storing(const std::string& source, int group) const;
  [[nodiscard]] std::string assignments(const RowGroups::Group& group, std::string_view source) const;

  OpenTable& target_;
  Connection& connection_;
  RowGroups rows_;
  std::vector<std::string> key_;
  bool key_is_enforced_;
  std::vector<int> group_of_row_;
  std::set<size_t> new_keys_;               // The first row of each, where the table has no index to tell.
  std::set<std::string> fixed_identities_;  // GENERATED ALWAYS, so no UPDATE may set them.
  std::string contested_identity_;
};

}  // namespace distributary::postgres
