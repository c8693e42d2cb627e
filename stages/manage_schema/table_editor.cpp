#include "stages/manage_schema/table_editor.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/json/strings.h"

namespace distributary {
namespace {

using Base = ColumnType::Base;

constexpr Notice bad_hint{"bad_type_hints", "a __sql_type hint names no type that is known, and was passed over",
                          "use a type such as text, bigint, numeric(12,2), timestamp, date or json"};

// Jitsu's and Segment's events have this member.
const Cell* message_id_in(const Row& row) {
  for (const Cell& cell : Children(row.root())) {
    const Field& source = cell.field->last_source != nullptr ? *cell.field->last_source : *cell.field;
    if (source.depth == 1 && source.name == "messageId") return &cell;
  }
  return nullptr;
}

// A key that the table fills in by itself is nothing that records have.
std::vector<std::string> stored_key(const Table& table) {
  const auto is_given = [&](const std::string& name) { return !table[table.find(name)].has_default; };
  const auto key =
      std::ranges::find_if(table.unique_keys, [&](const auto& names) { return std::ranges::all_of(names, is_given); });
  return key == table.unique_keys.end() ? std::vector<std::string>() : *key;
}

}  // namespace

TablePtr TableEditor::first_table() const {
  if (TablePtr stored = settings_.is_loading() ? settings_.store->find(stream_) : nullptr) return stored;
  if (settings_.freeze && (settings_.is_loading() || (!settings_.store && declared_.columns.empty()))) {
    throw Error::configuration({fmt::format("freeze is set, but stream {} has no table yet", quote(stream_)),
                                "create the table, or load once without freeze"});
  }
  return std::make_shared<Table>(settings_.names_ignore_case());
}

Table& TableEditor::edit() {
  if (!draft_) table_ = (draft_ = std::make_shared<Table>(*table_)).get();
  return *draft_;
}

void TableEditor::follow_schema(const Record* record, bool is_bare) {
  const bool is_first = !table_->key;
  if (std::vector<std::string> key = choose_key(record, is_bare); key != table_->key) edit().key = std::move(key);
  if (is_first) edit().timestamp_column = settings_.timestamp_column;
  for (const Column& column : declared_.columns) {
    if (table_->find(column.name) == Table::absent) add(column.name, column.type, record);
  }
}

std::vector<std::string> TableEditor::choose_key(const Record* record, bool is_bare) const {
  const TableStore* store = settings_.store.get();
  if (store != nullptr && store->mode == LoadMode::append) return {};
  std::vector<std::string> key = settings_.primary_key.value_or(declared_.key);
  if (key.empty() && !settings_.primary_key) key = table_->key.value_or(default_key(record, is_bare));
  if (store == nullptr) return key;
  if (key.empty() && store->mode == LoadMode::upsert) {
    throw Error::configuration({fmt::format("mode upsert needs a key, and stream {} has none", quote(stream_)),
                                "set manage_schema's primary_key, or use mode append"});
  }
  const auto is_same = [&](const std::vector<std::string>& other) { return same_names(key, other); };
  std::vector<std::string> before = table_->key.value_or(stored_key(*table_));
  if (is_same(before)) return before;
  if (!table_->key && (key.empty() || before.empty() || std::ranges::any_of(table_->unique_keys, is_same))) return key;
  throw Error::data({fmt::format("stream {} has the key {}, but its table has the key {}", quote(stream_),
                                 describe_key(key), describe_key(before)),
                     "set manage_schema's primary_key to one of them for the whole run; to change a table's key, alter "
                     "or drop the table first"});
}

std::vector<std::string> TableEditor::default_key(const Record* record, bool is_bare) const {
  if (table_->is_stored) return stored_key(*table_);
  const Cell* id = is_bare && record != nullptr ? message_id_in(record->row) : nullptr;
  return id != nullptr ? std::vector{settings_.column_name(id->field->name)} : std::vector<std::string>();
}

bool TableEditor::has_room_for(const std::string& name) const {
  if (settings_.freeze && (table_->is_stored || declared_.columns.empty() ||
                           std::ranges::count(declared_.columns, name, &Column::name) == 0)) {
    return false;
  }
  size_t taken = table_->size() + (table_->find(unmapped_column) == Table::absent ? 1 : 0);
  for (const std::string& key : table_->key.value_or(std::vector<std::string>())) {
    if (key == name) return true;
    taken += table_->find(key) == Table::absent ? 1U : 0U;
  }
  return taken < settings_.max_columns;
}

uint32_t TableEditor::add(const std::string& name, const ColumnType& type, const Record* record) {
  if (!has_room_for(name)) return Table::absent;
  std::optional<ColumnType> named;
  if (const auto given = settings_.column_types.find(name); given != settings_.column_types.end()) {
    named = given->second;
  } else if (record != nullptr) {
    named = hinted_type(name, *record);
  }
  return edit().add({name, settings_.storable(named.value_or(type)), !named && type.base == Base::integer});
}

std::optional<ColumnType> TableEditor::hinted_type(const std::string& name, const Record& record) const {
  for (const Cell& cell : Children(record.row.root())) {
    const std::string_view member = cell.field->name;
    if (!member.starts_with(hint_prefix) || settings_.column_name(member.substr(hint_prefix.size())) != name) continue;
    std::string decoded;
    if (std::optional<ColumnType> type = ColumnType::named(cell.kind == Kind::string ? cell.string(decoded) : ""))
      return type;
    record.count(bad_hint);
  }
  return std::nullopt;
}

uint32_t TableEditor::find_or_add_own(const char* name, Base base, const Record& record) {
  if (const uint32_t column = table_->find(name); column != Table::absent) return column;
  if (settings_.freeze)
    record.report(Warning{{fmt::format("freeze is set, but {} had to be added to a table", name), ""}});
  return edit().add({name, settings_.storable(ColumnType::of(base))});
}

bool TableEditor::may_widen(uint32_t column) const {
  const std::string& name = (*table_)[column].name;
  return (*table_)[column].may_widen && settings_.widen && !settings_.freeze && !table_->is_key(column) &&
         !declared_.integers.contains(name) && !settings_.column_types.contains(name);
}

void TableEditor::widen(uint32_t column) {
  Column wider = (*table_)[column];
  wider.type = ColumnType::of(Base::number);
  wider.may_widen = false;
  edit().replace(column, std::move(wider));
}

}  // namespace distributary
