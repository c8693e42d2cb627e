#include "stages/postgres_output/row_load.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "stages/postgres_output/copy_format.h"

namespace distributary::postgres {
namespace {

constexpr const char* staged = "pg_temp._distributary_staged";
constexpr const char* order_column = "_distributary_order";
constexpr const char* group_column = "_distributary_group";
constexpr int deletions = -1;  // In place of a group.

}  // namespace

RowLoad::RowLoad(OpenTable& target, const Table& definition, std::span<const Change> rows)
    : target_(target),
      connection_(target.connection()),
      definition_(definition),
      rows_(rows),
      key_(definition.key.value_or(std::vector<std::string>())) {
  target.define(definition);
  const Table& stored = target.stored().table;
  key_is_enforced_ =
      std::ranges::any_of(stored.unique_keys, [this](const auto& unique) { return same_names(unique, key_); });
  for (uint32_t column = 0; column < definition.size(); ++column) {
    if (stored[stored.find(definition[column].name)].type != definition[column].type) retyped_.push_back(column);
  }

  std::map<std::vector<uint32_t>, size_t> by_left_out;
  for (const Change& row : rows) {
    if (row.action == Change::Action::skip) continue;
    has_deletions_ = has_deletions_ || row.action == Change::Action::erase;
    const auto [group, is_new] = by_left_out.try_emplace(row.layout->left_out, groups_.size());
    if (is_new) groups_.emplace_back();
    for (uint32_t column = 0; is_new && column < definition.size(); ++column) {
      if (!std::ranges::binary_search(group->first, column)) groups_.back().columns.push_back(definition[column].name);
    }
    groups_[group->second].rows.push_back(&row);
  }
}

uint64_t RowLoad::run(bool& has_met_key) {
  const bool has_no_columns = std::ranges::any_of(groups_, [](const Group& group) { return group.columns.empty(); });
  if (!retyped_.empty() || has_deletions_ || has_no_columns || !target_.stored().takes_copy) return merge();
  if (key_.empty()) {
    for (const Group& group : groups_) copy(target_.sql(), group, std::nullopt);
    return 0;
  }
  has_met_key = has_met_key || !key_is_enforced_ || !copy_unless_key_recurs();
  return has_met_key ? merge() : 0;
}

// Most upserts bring only new keys, and the table's own index is the quickest way to find that out.
bool RowLoad::copy_unless_key_recurs() {
  constexpr std::string_view unique_violation = "23505";
  connection_.run("SAVEPOINT new_keys");
  try {
    for (const Group& group : groups_) copy(target_.sql(), group, std::nullopt);
  } catch (const ServerError& error) {
    if (error.state != unique_violation) throw;
    connection_.run("ROLLBACK TO new_keys; RELEASE new_keys");
    return false;
  }
  connection_.run("RELEASE new_keys");
  return true;
}

void RowLoad::copy(const std::string& relation, const Group& group, std::optional<int> tag) const {
  constexpr size_t block = size_t{64} << 10;
  constexpr size_t count_and_tags = 32;
  std::vector<std::string> columns = group.columns;
  if (tag) columns.insert(columns.end(), {order_column, group_column});
  connection_.run(fmt::format("COPY {} ({}) FROM STDIN (FORMAT binary)", relation, name_list(columns)));
  Buffer bytes;
  bytes.append(copy_header);
  for (const Change* row : group.rows) {
    prefetch_row_after(rows_, static_cast<size_t>(row - rows_.data()));
    char* at = bytes.reserve(row->size + null_field.size() * columns.size() + count_and_tags);
    at = expand_fields(row->row(), group.columns.size(), put_integer(at, std::ssize(columns), 2));
    if (tag) {
      at = put_integer_field(at, row - rows_.data(), 4);
      at = put_integer_field(at, row->action == Change::Action::erase ? deletions : *tag, 4);
    }
    bytes.end_at(at);
    if (bytes.size() < block) continue;
    connection_.copy(bytes.view());
    bytes.clear();
  }
  bytes.append(copy_trailer);
  connection_.copy(bytes.view());
  connection_.end_copy();
}

void RowLoad::stage() {
  std::string columns;
  for (uint32_t column = 0; column < definition_.size(); ++column)
    columns += fmt::format("{} {}, ", identifier(definition_[column].name), definition_[column].type.name());
  connection_.run(
      fmt::format("CREATE TABLE {} ({}{} integer, {} integer)", staged, columns, order_column, group_column));
  for (size_t group = 0; group < groups_.size(); ++group) copy(staged, groups_[group], static_cast<int>(group));

  const Table& stored = target_.stored().table;
  const ColumnType json = ColumnType::of(ColumnType::Base::json);
  for (const uint32_t column : retyped_) {
    const ColumnType type = stored[stored.find(definition_[column].name)].type;
    const bool unmaps = target_.has_misfits(staged, definition_[column], type);
    if (unmaps) {
      target_.add_own_column(unmapped_column, json.base);
      connection_.run(fmt::format("ALTER TABLE {} ADD IF NOT EXISTS {} json", staged, unmapped_column));
      for (Group& group : groups_) {
        if (std::ranges::count(group.columns, unmapped_column) == 0) group.columns.emplace_back(unmapped_column);
      }
    }
    target_.retype(staged, definition_[column], type, unmaps ? &json : nullptr);
  }
}

uint64_t RowLoad::merge() {
  stage();
  uint64_t superseded = 0;
  if (!key_.empty()) {
    superseded = connection_
                     .run(fmt::format("DELETE FROM {0} WHERE ctid = ANY (ARRAY(SELECT ctid FROM (SELECT ctid, "
                                      "row_number() OVER (PARTITION BY {1} ORDER BY {2} DESC) "
                                      "AS place FROM {0}) ranked WHERE place > 1))",
                                      staged, name_list(key_), order_column))
                     .rows_affected();
  }
  const std::string key = name_list(key_);
  const bool is_unenforced = !key_.empty() && !key_is_enforced_;
  std::string sql;
  if (has_deletions_ || is_unenforced) sql += fmt::format("ANALYZE {} ({}, {});", staged, key, group_column);
  if (has_deletions_)
    sql += fmt::format("DELETE FROM {0} WHERE ({1}) IN (SELECT {1} FROM {2} WHERE {3} = {4});", target_.sql(), key,
                       staged, group_column, deletions);
  if (is_unenforced && target_.stored().takes_copy) {
    // Appends may have left several rows of one key.
    sql += fmt::format(
        "DELETE FROM {0} WHERE (tableoid, ctid) IN (SELECT tableoid, ctid FROM (SELECT tableoid, ctid, row_number() "
        "OVER (PARTITION BY {1}) "
        "AS place FROM {0} WHERE ({1}) IN (SELECT {1} FROM {2})) ranked WHERE place > 1);",
        target_.sql(), key, staged);
  }
  for (size_t at = 0; at < groups_.size(); ++at) sql += storing(at);
  connection_.run(sql + "DROP TABLE " + staged);
  return superseded;
}

// Rows are updated in place, as deleting one would set off its foreign keys.
std::string RowLoad::storing(size_t group) const {
  const std::string columns = name_list(groups_[group].columns);
  const std::string insert =
      fmt::format("INSERT INTO {} {} OVERRIDING SYSTEM VALUE SELECT {} FROM {} incoming WHERE {} = {}", target_.sql(),
                  columns.empty() ? "" : '(' + columns + ')', columns, staged, group_column, group);
  if (key_.empty()) return insert + ';';
  const std::string changes = assignments(groups_[group], key_is_enforced_ ? "EXCLUDED" : "incoming");
  if (key_is_enforced_)
    return fmt::format("{} ON CONFLICT ({}) DO {};", insert, name_list(key_),
                       changes.empty() ? "NOTHING" : "UPDATE SET " + changes);
  std::string same_key;
  for (const std::string& name : key_)
    same_key += fmt::format("{0}stored.{1} = incoming.{1}", same_key.empty() ? "" : " AND ", identifier(name));
  const std::string update = fmt::format("UPDATE {} stored SET {} FROM {} incoming WHERE {} = {} AND {};",
                                         target_.sql(), changes, staged, group_column, group, same_key);
  return fmt::format("{}{} AND NOT EXISTS (SELECT FROM {} stored WHERE {});", changes.empty() ? "" : update, insert,
                     target_.sql(), same_key);
}

// The new row replaces the whole of the old, but for what the table has stamped it with.
std::string RowLoad::assignments(const Group& group, std::string_view source) const {
  const StoredTable& stored = target_.stored();
  const std::set<std::string_view> given(group.columns.begin(), group.columns.end());
  std::string sql;
  for (uint32_t at = 0; at < stored.table.size(); ++at) {
    const std::string& name = stored.table[at].name;
    const bool is_kept = !given.contains(name) && (stored.table[at].generated || stored.stamped_columns.contains(name));
    if (is_kept || std::ranges::count(key_, name) != 0) continue;
    sql += fmt::format("{}{} = {}", sql.empty() ? "" : ", ", identifier(name),
                       given.contains(name) ? fmt::format("{}.{}", source, identifier(name)) : "DEFAULT");
  }
  return sql;
}

}  // namespace distributary::postgres
