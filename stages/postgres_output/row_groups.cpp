#include "stages/postgres_output/row_groups.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "stages/postgres_output/copy_format.h"
#include "stages/postgres_output/open_table.h"

namespace distributary::postgres {

RowGroups::RowGroups(const Table& definition, std::span<const Change> the_rows) : rows(the_rows) {
  std::map<std::vector<uint32_t>, size_t> by_left_out;
  for (const Change& row : rows) {
    if (row.action == Change::Action::skip) continue;
    has_deletions = has_deletions || row.action == Change::Action::erase;
    const auto [group, is_new] = by_left_out.try_emplace(row.layout->left_out, groups.size());
    if (is_new) groups.emplace_back();
    for (uint32_t column = 0; is_new && column < definition.size(); ++column) {
      if (!std::ranges::binary_search(group->first, column)) groups.back().columns.push_back(definition[column].name);
    }
    groups[group->second].rows.push_back(&row);
  }
}

void RowGroups::copy(Connection& connection, const std::string& relation, bool is_staged) const {
  for (size_t number = 0; number < groups.size(); ++number) copy_group(connection, relation, number, is_staged);
}

void RowGroups::copy_group(Connection& connection, const std::string& relation, size_t number, bool is_staged) const {
  constexpr size_t block = size_t{64} << 10;
  constexpr size_t count_and_tags = 32;
  const Group& group = groups[number];
  std::vector<std::string> columns = group.columns;
  if (is_staged) columns.insert(columns.end(), {order_column, group_column});
  connection.run(fmt::format("COPY {} ({}) FROM STDIN (FORMAT binary)", relation, name_list(columns)));
  Buffer bytes;
  bytes.append(copy_header);
  for (const Change* row : group.rows) {
    prefetch_row_after(rows, static_cast<size_t>(row - rows.data()));
    char* at = bytes.reserve(row->size + null_field.size() * columns.size() + count_and_tags);
    at = expand_fields(row->row(), group.columns.size(), put_integer(at, std::ssize(columns), 2));
    if (is_staged) {
      at = put_integer_field(at, row - rows.data(), 4);
      at = put_integer_field(at, row->action == Change::Action::erase ? deletions : static_cast<int>(number), 4);
    }
    bytes.end_at(at);
    if (bytes.size() < block) continue;
    connection.copy(bytes.view());
    bytes.clear();
  }
  bytes.append(copy_trailer);
  connection.copy(bytes.view());
  connection.end_copy();
}

}  // namespace distributary::postgres
