#include "stages/postgres_output/catalog.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "distributary/json.h"
#include "engine/base/hash.h"
#include "engine/json/strings.h"
#include "engine/schema/schema.h"
#include "engine/table/column_notes.h"

namespace distributary::postgres {
namespace {

constexpr const char* create_state =
    "CREATE TABLE {} (relation regclass PRIMARY KEY, revision bigint NOT NULL, about json NOT NULL)";
constexpr const char* is_dropped = "NOT EXISTS (SELECT FROM pg_class WHERE oid = relation)";
const std::string state_table = std::string(own_prefix) + "tables";

constexpr const char* describe_tables = R"(
SELECT wanted.at, state.revision, state.about,
  (SELECT json_agg(json_build_array(attname, format_type(atttypid, atttypmod),
                                    typnamespace = 'pg_catalog'::regnamespace, attnotnull OR typnotnull,
                                    atthasdef OR attidentity <> '' OR typdefaultbin IS NOT NULL, attgenerated <> '',
                                    attidentity <> '' OR EXISTS (SELECT FROM pg_attrdef WHERE adrelid = c.oid AND adnum = attnum
                                      AND adbin::text ~ 'funcformat [03]|SQLVALUEFUNCTION'))
                   ORDER BY attnum)
   FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped),
  (SELECT json_agg((SELECT json_agg(attname ORDER BY k.at)
                    FROM unnest(indkey[0:indnkeyatts - 1]) WITH ORDINALITY k(number, at)
                    JOIN pg_attribute ON attrelid = c.oid AND attnum = k.number)
                   ORDER BY indisprimary DESC, indexrelid)
   FROM pg_index
   WHERE indrelid = c.oid AND indisunique AND indisvalid AND indimmediate AND indpred IS NULL AND indexprs IS NULL),
  has_table_privilege(c.oid, 'TRUNCATE') AND NOT c.relhastriggers AND NOT c.relrowsecurity AND c.relkind = 'r',
  NOT c.relrowsecurity AND c.relkind <> 'v'
FROM (VALUES {}) wanted(at, relation) JOIN pg_class c ON c.oid = wanted.relation
LEFT JOIN {} state ON state.relation = c.oid::regclass)";

int64_t integer_in(std::string_view text) { return text.empty() ? 0 : std::stoll(std::string(text)); }
Json json_in(std::string_view text) { return Json::parse(text).value_or(Json()); }

Json about_of(const Table& table, const Lineage& lineage, const TableNotes& notes, const TableMark& mark) {
  Json columns = Json::object();
  for (uint32_t column = 0; column < table.size(); ++column) {
    Json column_notes = Json::object();
    write_notes(table[column], column_notes);
    if (!column_notes.members().empty()) columns.members().push_back({table[column].name, std::move(column_notes)});
  }
  Json about = lineage.json();
  about.set("columns", std::move(columns));
  about.set("notes", notes.json());
  if (mark != TableMark()) about.set("mark", mark.text());
  return about;
}

StoredTable table_in(const Result& result, int row) {
  StoredTable stored{.table = Table(),
                     .revision = integer_in(result.at(row, 1)),
                     .may_truncate = result.at(row, 5) == "t",
                     .takes_copy = result.at(row, 6) == "t"};
  const Json about = json_in(result.at(row, 2));
  if (about.is(Kind::object)) stored.lineage = Lineage::from(about);
  stored.notes = TableNotes::from(about["notes"]);
  if (const Json* mark = about.find("mark")) stored.mark = TableMark::parse(mark->text());
  const std::vector<std::string> widening = names_in(about["may_widen"]);  // Before there were column notes.
  std::unordered_map<std::string_view, const Json*> column_notes;
  for (const auto& [name, notes] : about["columns"].members()) column_notes.emplace(name, &notes);
  const Json columns = json_in(result.at(row, 3));
  for (const Json& column : columns.items()) {
    const std::vector<std::string> facts = names_in(column);
    if (facts[6] == "true") stored.stamped_columns.insert(facts[0]);
    std::optional<ColumnType> known = facts[2] == "true" ? ColumnType::named(facts[1]) : std::nullopt;
    if (known && facts[1].starts_with("character(")) known->native = facts[1];  // It ignores trailing spaces.
    const bool may_widen =
        known == ColumnType::of(ColumnType::Base::integer) && std::ranges::count(widening, facts[0]) != 0;
    Column own{facts[0],           known.value_or(ColumnType{ColumnType::Base::other, 0, 0, facts[1]}),
               may_widen,          facts[3] == "true",
               facts[4] == "true", facts[5] == "true"};
    if (const auto notes = column_notes.find(own.name); notes != column_notes.end()) read_notes(*notes->second, own);
    stored.table.add(std::move(own));
  }
  const Json keys = json_in(result.at(row, 4));
  for (const Json& key : keys.items()) stored.table.unique_keys.push_back(names_in(key));
  stored.table.is_stored = true;
  return stored;
}

std::string relation_of(const Address& address) { return literal(address.sql()) + "::regclass"; }

}  // namespace

std::string double_holds(const std::string& column) {
  // The first test keeps the second from overflowing.
  return fmt::format(
      "CASE WHEN {0} BETWEEN -{1} AND {1} THEN true WHEN {0}::float8::text::numeric = {0} THEN {0}::float8::bigint = "
      "{0} "
      "ELSE false END",
      identifier(column), int64_t{1} << 53);
}

std::string locking(const std::string& name) {
  return fmt::format("pg_advisory_xact_lock({})", hash_of(own_prefix + name) >> 1);
}

Catalog::Catalog(Connection& connection, const std::string& state_schema)
    : connection_(connection),
      schema_(state_schema),
      tables_(Address{state_schema, state_table}.sql()),
      old_marks_(connection, state_schema) {}

// IF NOT EXISTS would need the privilege even with nothing to do, and fails when two sessions race.
void Catalog::under_lock(const std::string& name, const std::string& unless, const std::string& sql) {
  const auto is_needed = [&] { return connection_.run("SELECT " + unless).rows() == 0; };
  if (!is_needed()) return;
  connection_.begin();
  connection_.run("SELECT " + locking(name));
  connection_.run(is_needed() ? sql + "; COMMIT" : "COMMIT");
}

void Catalog::create_schema(const std::string& name) {
  connection_.set_subject("schema " + quote(name));
  under_lock(name, "FROM pg_namespace WHERE nspname = " + literal(name), "CREATE SCHEMA " + identifier(name));
}

std::string Catalog::finding(const std::string& table) const {
  return fmt::format("FROM pg_tables WHERE schemaname = {} AND tablename = {}", literal(schema_), literal(table));
}

bool Catalog::has_state() { return connection_.run("SELECT " + finding(state_table)).rows() != 0; }
bool Catalog::has_history() { return connection_.run("SELECT " + finding(history_table)).rows() != 0; }

void Catalog::open(const Naming& naming) {
  create_schema(schema_);
  if (has_history() && !has_state()) {
    throw Error::data({fmt::format("the table {} is gone, so nothing shows which inputs the tables have", tables_),
                       fmt::format("restore it; or drop {} too, and rebuild the tables with mode: replace",
                                   Address{schema_, history_table}.sql())});
  }
  under_lock(schema_, finding(state_table), fmt::format(create_state, tables_));
  under_lock(schema_, finding(history_table), creating_history(schema_));
  connection_.begin();
  connection_.run("SELECT " + locking(schema_));
  part_successors(naming);
  connection_.run(
      fmt::format("DELETE FROM {} WHERE {}; {} COMMIT", tables_, is_dropped, old_marks_.dropping_orphans()));
}

// A table that has taken a dropped one's name and has rows, as one from a dump does, may have any of its inputs.
void Catalog::part_successors(const Naming& naming) {
  const Result dropped = connection_.run(fmt::format("SELECT about FROM {} WHERE {}", tables_, is_dropped));
  for (int row = 0; row < dropped.rows(); ++row) {
    Json about = json_in(dropped.at(row, 0));
    if (about.find("mark") == nullptr) continue;
    const Address address = naming.address_of(Lineage::from(about).stream);
    const std::optional<StoredTable> successor = describe({&address, 1})[0];
    if (!successor || successor->lineage || !successor->table.unique_keys.empty()) continue;
    if (!about["mark"].text().starts_with('?')) about.set("mark", '?' + about["mark"].text());
    about.erase("notes");
    connection_.run(fmt::format("INSERT INTO {} SELECT {}, 1, {} WHERE EXISTS (SELECT FROM {}) ON CONFLICT DO NOTHING",
                                tables_, relation_of(address), literal(about.dump()), address.sql()));
  }
}

std::vector<KnownTable> Catalog::survey() {
  std::vector<KnownTable> known;
  const Result tables =
      connection_.run(fmt::format("SELECT about FROM {} JOIN pg_class ON oid = relation ORDER BY relation", tables_));
  for (int row = 0; row < tables.rows(); ++row) {
    const Json about = json_in(tables.at(row, 0));
    known.push_back({Lineage::from(about), TableNotes::from(about["notes"])});
  }
  return known;
}

std::vector<std::optional<StoredTable>> Catalog::describe(std::span<const Address> addresses) {
  std::string wanted;
  for (size_t at = 0; at < addresses.size(); ++at)
    wanted += fmt::format("{}({}, to_regclass({}))", at == 0 ? "" : ", ", at, literal(addresses[at].sql()));
  const Result result = connection_.run(fmt::format(describe_tables, wanted, tables_));
  std::vector<std::optional<StoredTable>> tables(addresses.size());
  for (int row = 0; row < result.rows(); ++row)
    tables[static_cast<size_t>(integer_in(result.at(row, 0)))] = table_in(result, row);
  return tables;
}

Digits Catalog::digits_in(const Address& address, const std::string& column) {
  connection_.set_subject("table " + address.sql());
  const Result inexact = connection_.run(fmt::format("SELECT FROM {} WHERE {} IS NOT NULL AND NOT {} LIMIT 1",
                                                     address.sql(), identifier(column), double_holds(column)));
  return {.past_double = inexact.rows() != 0};
}

// A table that was moved here has its mark in the state of its former schema.
TableMark Catalog::mark_left_behind(const Address& address) {
  const Result states =
      connection_.run(fmt::format("SELECT oid::regclass FROM pg_class WHERE relname = {} AND relkind = 'r' AND "
                                  "has_schema_privilege(relnamespace, 'USAGE') AND has_table_privilege(oid, 'SELECT')",
                                  literal(state_table)));
  for (int row = 0; row < states.rows(); ++row) {
    const Result found = connection_.run(
        fmt::format("SELECT about FROM {} WHERE relation = {}", states.at(row, 0), relation_of(address)));
    if (found.rows() == 0) continue;
    const Json about = json_in(found.at(0, 0));
    if (const Json* mark = about.find("mark")) return TableMark::parse(mark->text());
  }
  return {};
}

StoredMarks Catalog::marks_of(const Address& address, const StoredTable& stored) {
  if (stored.table.is_stored && stored.revision == 0 && stored.table.unique_keys.empty())
    return {mark_left_behind(address), {}};
  const bool may_be_old = stored.lineage && stored.revision != 0 && stored.mark == TableMark();
  return {stored.mark, may_be_old ? old_marks_.marks_of(address) : std::vector<OldMark>()};
}

std::string Catalog::saving(const Address& address, const StoredTable& stored, const LoadedTable& loaded) const {
  const Json about = about_of(stored.table, stored.lineage.value_or(loaded.lineage), loaded.notes,
                              loaded.next_mark.value_or(stored.mark));
  const std::string sql = fmt::format(
      "INSERT INTO {} VALUES ({}, {}, {}) ON CONFLICT (relation) DO UPDATE SET revision = EXCLUDED.revision, about = "
      "EXCLUDED.about;",
      tables_, relation_of(address), stored.revision, literal(about.dump()));
  return loaded.next_mark && !loaded.marks.old.empty() ? sql + old_marks_.dropping(address) : sql;
}

}  // namespace distributary::postgres
