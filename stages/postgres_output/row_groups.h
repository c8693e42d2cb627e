// Rows of one table, sorted by the columns that they leave to it, and how they are sent with COPY.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "engine/table/changes.h"
#include "stages/postgres_output/connection.h"

namespace distributary::postgres {

// A staged row also says where it stands in the input, and in which group.
inline constexpr const char* order_column = "_distributary_order";
inline constexpr const char* group_column = "_distributary_group";

struct RowGroups {
  static constexpr int deletions = -1;  // In place of a group.

  struct Group {
    std::vector<std::string> columns;
    std::vector<const Change*> rows;
  };

  // `definition` is the latest of the rows' tables; the others lack only its last columns.
  RowGroups(const Table& definition, std::span<const Change> the_rows);

  void copy(Connection& connection, const std::string& relation, bool is_staged) const;

  std::span<const Change> rows;  // With those that are skipped.
  std::vector<Group> groups;
  bool has_deletions = false;

 private:
  void copy_group(Connection& connection, const std::string& relation, size_t number, bool is_staged) const;
};

}  // namespace distributary::postgres
