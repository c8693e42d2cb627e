#include "stages/postgres_output/open_table.h"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "engine/base/names.h"
#include "engine/json/strings.h"
#include "engine/table/column_notes.h"

namespace distributary::postgres {
namespace {

using Base = ColumnType::Base;

constexpr const char* how_to_widen = "to let it widen, drop that for one load and create it again";

std::string declaration_of(const Column& column) { return identifier(column.name) + ' ' + column.type.name(); }

// The server's own choice could be another stream's table, and a renamed table keeps the names that it had.
std::string own_name(std::string_view purpose) {
  return identifier(fmt::format("{}{}_{}", own_prefix, purpose, random_name()));
}

struct Cast {
  std::string is_exact;
  std::string value;
};

// A cast that fails would end the transaction, so the day is added to the first of its month and compared.
std::string is_date(const std::string& text) {
  return fmt::format(
      "CASE WHEN {0} ~ '^(?!0000)[0-9]{{4}}-(0[1-9]|1[0-2])-[0-9]{{2}}$' "
      "THEN to_char((left({0}, 8) || '01')::date + (right({0}, 2)::int - 1), 'YYYY-MM-DD') = {0} ELSE false END",
      text);
}

Cast cast_of(const Column& column, const ColumnType& type) {
  const std::string name = identifier(column.name);
  const Base from = column.type.base;
  if (from == Base::integer && type == ColumnType::of(Base::number))
    return {double_holds(column.name), name + "::float8"};
  // A plain cast would keep only 15 digits of a double.
  if ((from == Base::integer || from == Base::number) && type == ColumnType::of(Base::decimal))
    return {"true", name + "::text::numeric"};
  if (from == Base::date && type.base == Base::timestamp) return {"true", name + "::timestamp AT TIME ZONE 'UTC'"};
  if (from == Base::timestamp && type.base == Base::date)
    return {fmt::format("({} AT TIME ZONE 'UTC')::time = '00:00'", name), "(" + name + " AT TIME ZONE 'UTC')::date"};
  if (from == Base::text && type.base == Base::date) return {is_date(name), name + "::date"};
  if (type == ColumnType::of(Base::text)) return {"true", fmt::format("to_json({}) #>> '{{}}'", name)};
  if (type.base == Base::jsonb && from != Base::json) return {"true", fmt::format("to_jsonb({})", name)};
  return {"false", "NULL::" + type.name()};
}

}  // namespace

std::string name_list(const std::vector<std::string>& names) {
  std::string sql;
  for (const std::string& name : names) sql += (sql.empty() ? "" : ", ") + identifier(name);
  return sql;
}

void OpenTable::create(const Table& definition) {
  std::string parts;
  std::string comments;
  for (uint32_t column = 0; column < definition.size(); ++column) {
    parts += (column == 0 ? "" : ", ") + declaration_of(definition[column]);
    comments += commenting(definition[column]);
    stored_.table.add(definition[column]);
  }
  const std::vector<std::string> key = definition.key.value_or(std::vector<std::string>());
  if (!key.empty() &&
      std::ranges::all_of(key, [&](const std::string& name) { return definition.find(name) != Table::absent; })) {
    parts += fmt::format(", CONSTRAINT {} PRIMARY KEY ({})", own_name("key"), name_list(key));
    stored_.table.unique_keys.push_back(key);
  }
  connection_.run(fmt::format("CREATE TABLE {} ({}){}", sql_, parts, comments));
  exists_ = true;
}

std::string OpenTable::commenting(const Column& column) const {
  if (column.owner.empty()) return {};
  return fmt::format("; COMMENT ON COLUMN {}.{} IS {}", sql_, identifier(column.name), literal(column.owner));
}

void OpenTable::define(const Table& definition) {
  const bool had_times = stored_.table.find(definition.timestamp_column) != Table::absent;
  if (!exists_) create(definition);
  std::string additions;
  std::string comments;
  std::vector<Column> changed;
  for (uint32_t column = 0; column < definition.size(); ++column) {
    const Column& wanted = definition[column];
    if (const uint32_t own = stored_.table.find(wanted.name); own == Table::absent) {
      additions += (additions.empty() ? " ADD " : ", ADD ") + declaration_of(wanted);
      comments += commenting(wanted);
      stored_.table.add(wanted);
    } else if (const Column& stored = stored_.table[own]; stored != wanted) {
      Column updated = brought_up_to_date(stored, wanted, definition.is_key(column), sql_);
      if (updated != stored) changed.push_back(std::move(updated));
    }
  }
  if (!additions.empty()) connection_.run("ALTER TABLE " + sql_ + additions + comments);
  change(std::move(changed), definition);
  if (const uint32_t times = stored_.table.find(definition.timestamp_column); !had_times && times != Table::absent)
    index_times(stored_.table[times]);
}

void OpenTable::change(std::vector<Column> columns, const Table& definition) {
  std::optional<std::map<std::string, std::string>> comments;
  std::string statements;
  for (Column& column : columns) {
    const uint32_t index = stored_.table.find(column.name);
    const Column& old = stored_.table[index];
    if (column.type != old.type && !widen(old, column, definition.is_key(definition.find(column.name))))
      column.type = old.type;
    if (column.owner != old.owner) {
      if (!comments) comments = changeable_comments();
      const auto comment = comments->find(column.name);
      if (comment != comments->end() && (comment->second.empty() || comment->second == old.owner))
        statements += commenting(column);
    }
    stored_.table.replace(index, column);
  }
  if (!statements.empty()) connection_.run(statements);
}

bool OpenTable::widen(const Column& old, const Column& wider, bool is_key) const {
  if (const std::string dependent = dependent_of(old); !dependent.empty()) {
    if (old.type.base == Base::date && !is_key) return false;
    throw Error::data({fmt::format("the column {} of table {} cannot widen from {} to {}, as {} depends on it",
                                   quote(old.name), sql_, old.type.name(), wider.type.name(), dependent),
                       fmt::format("{}; or set manage_schema's widen to false", how_to_widen)});
  }
  if (has_misfits(sql_, old, wider.type)) throw cannot_widen(wider, sql_);
  retype(sql_, old, wider.type, nullptr);
  return true;
}

std::string OpenTable::dependent_of(const Column& column) const {
  const Result result = connection_.run(fmt::format(
      "SELECT coalesce((SELECT pg_describe_object(refclassid, ev_class, 0) FROM pg_rewrite r "
      "WHERE r.tableoid = classid AND r.oid = objid AND ev_type = '1'), pg_describe_object(classid, objid, 0)) "
      "FROM pg_depend JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid "
      "WHERE refclassid = 'pg_class'::regclass AND refobjid = {}::regclass AND attname = {} "
      "AND classid = ANY ('{{pg_rewrite,pg_policy,pg_trigger}}'::regclass[]) ORDER BY 1 LIMIT 1",
      literal(sql_), literal(column.name)));
  return result.rows() != 0 ? std::string(result.at(0, 0)) : std::string();
}

// By column. Only the table's owner may change any.
std::map<std::string, std::string> OpenTable::changeable_comments() const {
  const Result result = connection_.run(fmt::format(
      "SELECT attname, col_description(attrelid, attnum) FROM pg_attribute JOIN pg_class c ON c.oid = attrelid "
      "WHERE attrelid = {}::regclass AND pg_has_role(relowner, 'USAGE')",
      literal(sql_)));
  std::map<std::string, std::string> comments;
  for (int row = 0; row < result.rows(); ++row) comments.emplace(result.at(row, 0), result.at(row, 1));
  return comments;
}

void OpenTable::index_times(const Column& column) {
  // Text and JSON can be too long for an index.
  constexpr std::array indexed{Base::timestamp, Base::local_timestamp, Base::date, Base::integer, Base::number};
  if (std::ranges::count(indexed, column.type.base) != 0)
    connection_.run(fmt::format("CREATE INDEX {} ON {} ({})", own_name("time"), sql_, identifier(column.name)));
}

void OpenTable::add_own_column(const char* name, Base base) {
  if (stored_.table.find(name) != Table::absent) return;
  const Column column{name, ColumnType::of(base)};
  connection_.run(fmt::format("ALTER TABLE {} ADD {}", sql_, declaration_of(column)));
  stored_.table.add(column);
}

bool OpenTable::has_misfits(const std::string& relation, const Column& column, const ColumnType& type) const {
  return connection_
             .run(fmt::format("SELECT FROM {} WHERE {} IS NOT NULL AND NOT ({}) LIMIT 1", relation,
                              identifier(column.name), cast_of(column, type).is_exact))
             .rows() != 0;
}

void OpenTable::retype(const std::string& relation, const Column& column, const ColumnType& type,
                       const ColumnType* unmapped) const {
  const std::string name = identifier(column.name);
  const Cast cast = cast_of(column, type);
  if (unmapped != nullptr) {
    if (const std::string dependent = type.base == Base::date ? dependent_of(column) : ""; !dependent.empty()) {
      connection_.server().warn({fmt::format("the column {} of table {} stays a date, as {} depends on it; values that "
                                             "are no dates are kept in {}",
                                             quote(column.name), sql_, dependent, unmapped_column),
                                 how_to_widen});
    }
    // A member that lost the column to this value may be there under its name already.
    const std::string key =
        fmt::format("CASE WHEN strpos({}::text, {}) > 0 THEN {} ELSE {} END", unmapped_column,
                    literal(quote(column.name)), literal(quote(column.name + "#0")), literal(quote(column.name)));
    // As text, since the JSON functions refuse what only the type json can hold.
    connection_.run(
        fmt::format("UPDATE {0} SET {1} = (coalesce(left(nullif(rtrim({1}::text), '{{}}'), -1) || ',', '{{') || {2} || "
                    "':' || to_json({3})::text || '}}')::{4} "
                    "WHERE {3} IS NOT NULL AND NOT ({5})",
                    relation, unmapped_column, key, name, unmapped->name(), cast.is_exact));
  }
  connection_.run(fmt::format("ALTER TABLE {} ALTER {} TYPE {} USING CASE WHEN {} THEN {} END", relation, name,
                              type.name(), cast.is_exact, cast.value));
}

void OpenTable::clear() {
  if (exists_) connection_.run((stored_.may_truncate ? "TRUNCATE " : "DELETE FROM ") + sql_);
}

std::string OpenTable::version_of_row() const {
  const std::string none = fmt::format("'{}'::bigint", no_version);
  return stored_.table.find(version_column) != Table::absent
             ? fmt::format("coalesce({}::bigint, {})", version_column, none)
             : none;
}

RowCounts OpenTable::count_rows() const {
  RowCounts counts;
  if (!exists_) return counts;
  const Result result = connection_.run(fmt::format("SELECT {}, count(*) FROM {} GROUP BY 1", version_of_row(), sql_));
  for (int row = 0; row < result.rows(); ++row)
    counts[std::stoll(std::string(result.at(row, 0)))] = std::stoull(std::string(result.at(row, 1)));
  return counts;
}

void OpenTable::retire(const std::set<int64_t>& versions, int64_t adopting) {
  if (!exists_) return;
  if (!versions.empty()) {
    connection_.run(fmt::format("DELETE FROM {} WHERE {} = ANY ('{{{}}}'::bigint[])", sql_, version_of_row(),
                                fmt::join(versions, ",")));
  }
  if (adopting == no_version) return;
  add_own_column(version_column, Base::integer);
  connection_.run(fmt::format("UPDATE {0} SET {1} = {2} WHERE {1} IS NULL", sql_, version_column, adopting));
}

}  // namespace distributary::postgres
