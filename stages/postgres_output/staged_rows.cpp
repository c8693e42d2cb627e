#include "stages/postgres_output/staged_rows.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/json/strings.h"

namespace distributary::postgres {
namespace {

constexpr const char* staged = "pg_temp._distributary_staged";

// The JSON text `object`, which may be null, with those of `members` that are not. It is worked on as text, since the
// JSON functions refuse what only the type json can hold.
std::string with_members(const std::string& object, const std::string& members) {
  return fmt::format("nullif('{{' || concat_ws(',', nullif(left(substr({}::text, 2), -1), ''){}) || '}}', '{{}}')",
                     object, members);
}

}  // namespace

bool enforces_key(const Table& stored, const std::vector<std::string>& key) {
  return std::ranges::any_of(stored.unique_keys, [&](const auto& unique) { return same_names(unique, key); });
}

std::vector<uint32_t> retyped_columns(const Table& stored, const Table& definition) {
  std::vector<uint32_t> retyped;
  for (uint32_t column = 0; column < definition.size(); ++column) {
    if (stored[stored.find(definition[column].name)].type != definition[column].type) retyped.push_back(column);
  }
  return retyped;
}

StagedRows::StagedRows(OpenTable& target, const Table& definition, RowGroups rows)
    : target_(target),
      connection_(target.connection()),
      rows_(std::move(rows)),
      key_(definition.key.value_or(std::vector<std::string>())),
      key_is_enforced_(enforces_key(target.stored().table, key_)) {
  std::string columns;
  for (uint32_t column = 0; column < definition.size(); ++column)
    columns += fmt::format("{} {}, ", identifier(definition[column].name), definition[column].type.name());
  connection_.run(
      fmt::format("CREATE TABLE {} ({}{} integer, {} integer)", staged, columns, order_column, group_column));
  rows_.copy(connection_, staged, true);
  retype(definition);
  find_fixed_identities();
  keep_contested_identities(false);
}

void StagedRows::retype(const Table& definition) {
  const Table& stored = target_.stored().table;
  const ColumnType json = ColumnType::of(ColumnType::Base::json);
  for (const uint32_t column : retyped_columns(stored, definition)) {
    const ColumnType type = stored[stored.find(definition[column].name)].type;
    const bool unmaps = target_.has_misfits(staged, definition[column], type);
    if (unmaps) {
      target_.add_own_column(unmapped_column, json.base);
      connection_.run(fmt::format("ALTER TABLE {} ADD IF NOT EXISTS {} json", staged, unmapped_column));
      for (RowGroups::Group& group : rows_.groups) {
        if (std::ranges::count(group.columns, unmapped_column) == 0) group.columns.emplace_back(unmapped_column);
      }
    }
    target_.retype(staged, definition[column], type, unmaps ? &json : nullptr);
  }
}

void StagedRows::find_fixed_identities() {
  std::string given;
  for (const std::string& name : target_.stored().stamped_columns) {
    const auto has_it = [&](const RowGroups::Group& group) { return std::ranges::count(group.columns, name) != 0; };
    if (!key_.empty() && std::ranges::count(key_, name) == 0 && std::ranges::any_of(rows_.groups, has_it))
      given += (given.empty() ? "" : ", ") + literal(name);
  }
  if (given.empty()) return;
  const Result found = connection_.run(fmt::format(
      "SELECT attname FROM pg_attribute WHERE attrelid = {}::regclass AND attidentity = 'a' AND attname IN ({})",
      literal(target_.sql()), given));
  for (int row = 0; row < found.rows(); ++row) fixed_identities_.emplace(found.at(row, 0));
}

// Makes sure of `_unmapped_data` if a row would change a fixed identity: a stored one, or that of an earlier staged
// row.
void StagedRows::keep_contested_identities(bool among_staged) {
  for (const std::string& name : fixed_identities_) {
    if (!contested_identity_.empty()) return;
    const std::string contested =
        among_staged
            ? fmt::format(
                  "SELECT FROM {0} GROUP BY {1} HAVING count(DISTINCT {2}) > 1 OR count({2}) BETWEEN 1 AND count(*) - "
                  "1",
                  staged, name_list(key_), identifier(name))
            : fmt::format(
                  "SELECT FROM {0} incoming JOIN {1} stored ON {2} WHERE incoming.{3} <> stored.{3} AND {4} <> {5}",
                  staged, target_.sql(), same_key(), identifier(name), group_column, RowGroups::deletions);
    if (connection_.run(contested + " LIMIT 1").rows() == 0) continue;
    target_.add_own_column(unmapped_column, ColumnType::Base::json);
    contested_identity_ = name;
  }
}

uint64_t StagedRows::merge_all() {
  uint64_t superseded = 0;
  if (!key_.empty()) {
    superseded = connection_
                     .run(fmt::format("DELETE FROM {0} WHERE ctid = ANY (ARRAY(SELECT ctid FROM (SELECT ctid, "
                                      "row_number() OVER (PARTITION BY {1} ORDER BY {2} DESC) "
                                      "AS place FROM {0}) ranked WHERE place > 1))",
                                      staged, name_list(key_), order_column))
                     .rows_affected();
    if (rows_.has_deletions || !key_is_enforced_)
      connection_.queue(fmt::format("ANALYZE {} ({}, {})", staged, name_list(key_), group_column));
  }
  connection_.run(merging(staged, all_groups()));
  return superseded;
}

void StagedRows::prepare_for_parts() {
  keep_contested_identities(true);
  connection_.run(fmt::format("CREATE INDEX ON {0} ({1}); ANALYZE {0} ({1}, {2})", staged, order_column, group_column));
  group_of_row_.resize(rows_.rows.size());
  for (size_t group = 0; group < rows_.groups.size(); ++group) {
    for (const Change* row : rows_.groups[group].rows) {
      group_of_row_[static_cast<size_t>(row - rows_.rows.data())] =
          row->action == Change::Action::erase ? RowGroups::deletions : static_cast<int>(group);
    }
  }
  if (key_.empty() || key_is_enforced_) return;
  // With no index, each part would read the whole table to find its keys. Those that are new are found once for all.
  new_keys_ = rows_from(
      fmt::format("SELECT min({}) FROM {} incoming WHERE NOT EXISTS (SELECT FROM {} stored WHERE {}) GROUP BY {}",
                  order_column, staged, target_.sql(), same_key(), name_list(key_)));
}

uint64_t StagedRows::merge_part(size_t first, size_t end) {
  std::set<int> groups;
  uint64_t rows = 0;
  bool are_new = true;
  for (size_t at = first; at < end; ++at) {
    if (rows_.rows[at].action == Change::Action::skip) continue;
    groups.insert(group_of_row_[at]);
    ++rows;
    are_new = are_new && (key_.empty() || new_keys_.contains(at));
  }
  const std::string part = fmt::format("* FROM {0} WHERE {1} >= {2} AND {1} < {3}", staged, order_column, first, end);
  if (are_new || rows == 1) {
    const std::string source = "(SELECT " + part + ')';
    std::string sql = are_new ? "" : merging(source, groups);
    for (const int group : groups)
      sql += are_new && group != RowGroups::deletions ? inserting(source, group) + ';' : "";
    if (!sql.empty()) connection_.run(sql);
    return 0;
  }
  const std::string last =
      fmt::format("(SELECT DISTINCT ON ({0}) {1} ORDER BY {0}, {2} DESC)", name_list(key_), part, order_column);
  const Result merged = connection_.run(fmt::format("{}SELECT count(*) FROM {} incoming", merging(last, groups), last));
  return rows - std::stoull(std::string(merged.at(0, 0)));
}

void StagedRows::merge_nothing() {
  connection_.run(merging(fmt::format("(SELECT * FROM {} WHERE false)", staged), all_groups()));
}

void StagedRows::drop() { connection_.queue(fmt::format("DROP TABLE {}", staged)); }

std::set<size_t> StagedRows::final_deletions() {
  return rows_from(fmt::format(
      "SELECT {0} FROM (SELECT DISTINCT ON ({1}) {0}, {2} FROM {3} ORDER BY {1}, {0} DESC) last WHERE {2} = {4}",
      order_column, name_list(key_), group_column, staged, RowGroups::deletions));
}

std::set<size_t> StagedRows::rows_from(const std::string& query) {
  const Result found = connection_.run(query);
  std::set<size_t> rows;
  for (int row = 0; row < found.rows(); ++row) rows.insert(std::stoul(std::string(found.at(row, 0))));
  return rows;
}

std::set<int> StagedRows::all_groups() const {
  std::set<int> groups;
  for (int group = rows_.has_deletions ? RowGroups::deletions : 0; group < std::ssize(rows_.groups); ++group)
    groups.insert(group);
  return groups;
}

std::string StagedRows::same_key() const {
  std::string sql;
  for (const std::string& name : key_)
    sql += fmt::format("{0}stored.{1} = incoming.{1}", sql.empty() ? "" : " AND ", identifier(name));
  return sql;
}

// `source` has one row for each key.
std::string StagedRows::merging(const std::string& source, const std::set<int>& groups) const {
  const std::string key = name_list(key_);
  std::string sql;
  if (groups.contains(RowGroups::deletions))
    sql += fmt::format("DELETE FROM {0} WHERE ({1}) IN (SELECT {1} FROM {2} incoming WHERE {3} = {4});", target_.sql(),
                       key, source, group_column, RowGroups::deletions);
  if (!key_.empty() && !key_is_enforced_ && target_.stored().takes_copy) {
    // Appends may have left several rows of one key.
    sql += fmt::format(
        "DELETE FROM {0} WHERE (tableoid, ctid) IN (SELECT tableoid, ctid FROM (SELECT tableoid, ctid, row_number() "
        "OVER (PARTITION BY {1}) "
        "AS place FROM {0} WHERE ({1}) IN (SELECT {1} FROM {2} incoming)) ranked WHERE place > 1);",
        target_.sql(), key, source);
  }
  for (const int group : groups) sql += group != RowGroups::deletions ? storing(source, group) : "";
  return sql;
}

std::string StagedRows::inserting(const std::string& source, int group) const {
  const std::string columns = name_list(rows_.groups[static_cast<size_t>(group)].columns);
  return fmt::format("INSERT INTO {} AS stored {} OVERRIDING SYSTEM VALUE SELECT {} FROM {} incoming WHERE {} = {}",
                     target_.sql(), columns.empty() ? "" : '(' + columns + ')', columns, source, group_column, group);
}

// Rows are updated in place, as deleting one would set off its foreign keys.
std::string StagedRows::storing(const std::string& source, int group) const {
  const std::string insert = inserting(source, group);
  if (key_.empty()) return insert + ';';
  const std::string changes =
      assignments(rows_.groups[static_cast<size_t>(group)], key_is_enforced_ ? "EXCLUDED" : "incoming");
  if (key_is_enforced_)
    return fmt::format("{} ON CONFLICT ({}) DO {};", insert, name_list(key_),
                       changes.empty() ? "NOTHING" : "UPDATE SET " + changes);
  const std::string update = fmt::format("UPDATE {} stored SET {} FROM {} incoming WHERE {} = {} AND {};",
                                         target_.sql(), changes, source, group_column, group, same_key());
  return fmt::format("{}{} AND NOT EXISTS (SELECT FROM {} stored WHERE {});", changes.empty() ? "" : update, insert,
                     target_.sql(), same_key());
}

// The new row replaces the whole of the old, but for what the table has stamped it with.
std::string StagedRows::assignments(const RowGroups::Group& group, std::string_view source) const {
  const StoredTable& stored = target_.stored();
  const std::set<std::string_view> given(group.columns.begin(), group.columns.end());
  std::string contested;
  for (const std::string& name : fixed_identities_) {
    if (!given.contains(name)) continue;
    contested +=
        fmt::format(", {0} || nullif({1}.{2}, stored.{2})", literal(quote(name) + ':'), source, identifier(name));
  }
  std::string sql;
  for (uint32_t at = 0; at < stored.table.size(); ++at) {
    const Column& column = stored.table[at];
    const bool is_given = given.contains(column.name);
    const bool is_kept = is_given ? fixed_identities_.contains(column.name)
                                  : column.generated || stored.stamped_columns.contains(column.name);
    if (is_kept || std::ranges::count(key_, column.name) != 0) continue;
    std::string value = is_given ? fmt::format("{}.{}", source, identifier(column.name)) : "DEFAULT";
    if (column.name == unmapped_column && !contested.empty())
      value = with_members(is_given ? value : "NULL", contested) + "::" + column.type.name();
    sql += fmt::format("{}{} = {}", sql.empty() ? "" : ", ", identifier(column.name), value);
  }
  return sql;
}

}  // namespace distributary::postgres
