#include "stages/manage_schema/record_fitter.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "engine/base/names.h"
#include "engine/base/unicode.h"
#include "engine/json/strings.h"
#include "engine/json/writer.h"
#include "stages/manage_schema/numbers.h"

namespace distributary {
namespace {

using Base = ColumnType::Base;

constexpr Notice unmapped_value{"unmapped_values",
                                "a value has no column that can hold it, and is kept in _unmapped_data",
                                "manage_schema's column_types sets the type of a new column"};
constexpr Notice collision{"name_collisions",
                           "two members of a record give one column name; the later is kept in _unmapped_data",
                           "add a flatten whose separator or names keep them apart"};

const Value* value_in(const Record& record, uint32_t column) {
  const auto value = std::ranges::lower_bound(record.values, column, {}, &Value::column);
  return value != record.values.end() && value->column == column ? &*value : nullptr;
}

}  // namespace

TablePlan::TablePlan(const Table& table) : version(table.find(version_column)) {
  for (const std::string& name : table.key.value_or(std::vector<std::string>()))
    key.emplace_back(name, table.find(name));
  bool fills_itself = false;
  for (uint32_t column = 0; column < table.size(); ++column) {
    if (table[column].required && !table[column].has_default) required.push_back(column);
    fills_itself = fills_itself || table[column].has_default || table[column].generated;
    shortcuts.push_back(shortcut_for(table[column].type));
  }
  if (fills_itself) shortcuts.clear();
}

RecordFitter::Member RecordFitter::member_for(const Field& field) const {
  std::string column = settings_.column_name(field.name);
  const uint64_t hash = Table::hash_of_name(column, settings_.names_ignore_case());
  const Role role = field.name.starts_with(hint_prefix)                   ? Role::hint
                    : hash == Table::hash_of_name(unmapped_column, false) ? Role::reserved
                    : column == deletion_column                           ? Role::deletion
                                                                          : Role::data;
  return {nullptr, 0, Shortcut::none, role, hash, std::move(column)};
}

std::optional<Problem> RecordFitter::fit(Record& record, TableEditor& editor, const TablePlan& plan) {
  collisions_ = 0;
  unmapped_.clear();
  record.is_deletion = false;
  const Cell* version = settings_.store && record.envelope.size() > 1 ? version_.find(record.envelope) : nullptr;
  if (version != nullptr && version->kind == Kind::null) version = nullptr;
  if (plan.shortcuts.empty() || !place_plain_record(record, version, editor.table(), plan))
    place_any_record(record, version, editor);
  if (settings_.store && record.values.size() > settings_.store->limits.values_that_always_fit) {
    std::vector<const Cell*> kept_already(unmapped_.size());
    std::ranges::transform(unmapped_, kept_already.begin(), &Unmapped::value);
    std::ranges::sort(kept_already);
    for (const Value& value : settings_.store->take_excess(editor.table(), record.values)) {
      if (!std::ranges::binary_search(kept_already, value.source))
        unmap(editor.table()[value.column].name, *value.source);
    }
  }
  if (std::optional<Problem> problem = editor.changed() ? check(record, editor.table(), TablePlan(editor.table()))
                                                        : check(record, editor.table(), plan))
    return problem;
  return unmapped_.empty() ? std::nullopt : store_unmapped(record, editor);
}

// Returns whether the member is data with a column in the plan.
[[gnu::noinline]] bool RecordFitter::aim(Member& member, const Table& table, const TablePlan& plan) {
  member.plan = nullptr;
  if (member.role != Role::data || table.find(member.hash, member.last_column) >= plan.shortcuts.size()) return false;
  member.plan = &plan;
  member.shortcut = plan.shortcuts[member.last_column];
  return true;
}

// In most records, every value fits a column that exists. Returns false for any other, having changed no table.
bool RecordFitter::place_plain_record(Record& record, const Cell* version, const Table& table, const TablePlan& plan) {
  record.values.resize(record.row.size() - (version != nullptr ? 0 : 1));
  Value* out = record.values.data();
  int64_t last = -1;
  int64_t steps = 0;  // Negative if any column is not past the one before it.
  const auto take = [&](const Cell& cell, uint32_t column, Shortcut shortcut) __attribute__((always_inline)) {
    steps |= column - std::exchange(last, column) - 1;
    Value& value = *out++;
    value.column = column;
    value.is_null = false;
    value.text = {};
    value.source = &cell;
    return take_shortcut(shortcut, cell, value) ||
           converter_.convert_any(cell, table[column].type, value, record.scratch) == Fit::exact;
  };
  for (const Cell& cell : Children(record.row.root())) {
    if (cell.kind == Kind::null) continue;
    Member& member = member_of(cell);
    if (member.plan != &plan && !aim(member, table, plan)) [[unlikely]]
      return false;
    if (!take(cell, member.last_column, member.shortcut)) [[unlikely]]
      return false;
  }
  if (version != nullptr && (plan.version == Table::absent || !take(*version, plan.version, Shortcut::none)))
    return false;
  record.values.erase(record.values.begin() + (out - record.values.data()), record.values.end());
  return steps >= 0 || (needs_order_ ? sort_by_column(record.values, table) : have_own_columns(record.values, table));
}

bool RecordFitter::have_own_columns(const std::vector<Value>& values, const Table& table) {
  const uint64_t serial = ++serial_;
  if (claimed_.size() < table.size()) claimed_.resize(table.size());
  return std::ranges::none_of(values, [claimed = claimed_.data(), serial](const Value& value) {
    return std::exchange(claimed[value.column], serial) == serial;
  });
}

[[gnu::noinline]] void RecordFitter::place_any_record(Record& record, const Cell* version, TableEditor& editor) {
  ++serial_;
  nulls_.clear();
  record.values.clear();
  if (version != nullptr)
    store(*version, editor.find_or_add_own(version_column, Base::integer, record), record, editor);
  for (const Cell& cell : Children(record.row.root())) place(cell, member_of(cell), record, editor);
  if (editor.table().is_stored) place_nulls(record, editor.table());
  const std::optional<std::vector<std::string>>& key = editor.table().key;
  record.is_deletion = record.is_deletion && key && !key->empty();
  if (!std::ranges::is_sorted(record.values, {}, &Value::column)) sort_by_column(record.values, editor.table());
}

[[gnu::always_inline]] inline void RecordFitter::place(const Cell& cell, Member& member, Record& record,
                                                       TableEditor& editor) {
  if (cell.kind == Kind::null) return nulls_.push_back(member.hash);
  if (member.role != Role::data) [[unlikely]] {
    if (member.role == Role::hint) return;
    if (member.role == Role::reserved) {
      ++collisions_;
      return unmap(member.column, cell);
    }
    record.is_deletion = marks_deletion(cell);
  }
  member.plan = nullptr;
  uint32_t column = editor.table().find(member.hash, member.last_column);
  if (column == Table::absent) [[unlikely]] {
    column = editor.add(member.column, converter_.detect(cell), &record);
    if (column == Table::absent) return unmap(member.column, cell);
  }
  store(cell, column, record, editor);
}

[[gnu::always_inline]] inline void RecordFitter::store(const Cell& cell, uint32_t column, Record& record,
                                                       TableEditor& editor) {
  if (column >= claimed_.size()) [[unlikely]]
    claimed_.resize(column + size_t{1});
  const Column& target = editor.table()[column];
  if (std::exchange(claimed_[column], serial_) == serial_ || target.generated) [[unlikely]] {
    collisions_ += target.generated ? 0 : 1;
    return unmap(target.name, cell);
  }
  Value& value = record.values.emplace_back();
  value.column = column;
  value.source = &cell;
  if (const Fit fit = converter_.convert(cell, target.type, value, record.scratch); fit != Fit::exact) [[unlikely]]
    settle_misfit(fit, record, editor);
}

// For the value that was stored last.
void RecordFitter::settle_misfit(Fit fit, Record& record, TableEditor& editor) {
  Value& value = record.values.back();
  const uint32_t column = value.column;
  const Cell& cell = *value.source;
  if (fit == Fit::none && cell.kind == Kind::number && editor.may_widen(column)) {
    fit = to_number(cell, 64, value);
    if (fit != Fit::none) editor.widen(column);
  }
  if (fit != Fit::exact) unmap(editor.table()[column].name, cell);
  if (fit != Fit::none) return;
  // Left out, it would become the column's default, which is no value of this record's.
  value.is_null = editor.table()[column].has_default && !editor.table()[column].required;
  if (!value.is_null) record.values.pop_back();
}

// Columns are small numbers, so no comparing is needed. Returns false if two values have one column.
bool RecordFitter::sort_by_column(std::vector<Value>& values, const Table& table) {
  present_.assign(table.size() / 64 + 1, 0);
  by_column_.resize(std::max<size_t>(by_column_.size(), table.size()));
  for (const Value& value : values) {
    present_[value.column / 64] |= uint64_t{1} << (value.column % 64);
    by_column_[value.column] = value;
  }
  auto out = values.begin();
  for (size_t word = 0; word < present_.size(); ++word) {
    for (uint64_t bits = present_[word]; bits != 0; bits &= bits - 1)
      *out++ = by_column_[64 * word + static_cast<size_t>(std::countr_zero(bits))];
  }
  return out == values.end();
}

void RecordFitter::place_nulls(Record& record, const Table& table) {
  claimed_.resize(std::max<size_t>(claimed_.size(), table.size()));
  for (const uint64_t hash : nulls_) {
    const uint32_t column = table.find(hash);
    if (column == Table::absent || !table[column].has_default || table[column].required || table[column].generated ||
        table[column].name == unmapped_column)
      continue;
    if (std::exchange(claimed_[column], serial_) != serial_) record.values.push_back({column, true, {}, {}, nullptr});
  }
}

[[gnu::always_inline]] inline std::optional<Problem> RecordFitter::check(const Record& record, const Table& table,
                                                                         const TablePlan& plan) const {
  size_t key_bytes = 0;
  for (const auto& [name, column] : plan.key) {
    const Value* value = value_in(record, column);
    // The nearest value would stand for several keys.
    if (value == nullptr || value->is_null || std::ranges::count(unmapped_, value->source, &Unmapped::value) != 0)
      return explain_lack(record, table, name, true);
    key_bytes += sizeof value->integer + value->text.size();
  }
  if (settings_.store && key_bytes > settings_.store->limits.key_bytes) {
    return Problem{
        fmt::format("the key is longer than the {} bytes that can be indexed", settings_.store->limits.key_bytes),
        "key the stream by a hash, made with a map stage; or use mode append"};
  }
  for (const uint32_t column : plan.required) {
    if (!record.is_deletion && value_in(record, column) == nullptr)
      return explain_lack(record, table, table[column].name, false);
  }
  return std::nullopt;
}

Problem RecordFitter::explain_lack(const Record& record, const Table& table, const std::string& column,
                                   bool is_key) const {
  const std::string what = (is_key ? "the key " : "the NOT NULL column ") + quote(column);
  const std::string otherwise = "or set errors.reject_file to put such records aside";
  if (std::ranges::count(unmapped_, column, &Unmapped::column) != 0) {
    const uint32_t index = table.find(column);
    return {index == Table::absent ? fmt::format("the frozen table lacks {}", what)
                                   : fmt::format("{} is of type {}, which cannot hold this record's value", what,
                                                 table[index].type.name()),
            "alter the table, or set the type of a new one with manage_schema's column_types; " + otherwise};
  }
  const std::vector<std::string> names = record.row.names();
  if (column != to_lower(column) && std::ranges::count(names, column) == 0)
    return {fmt::format("{} is null or absent", what),
            "if the records spell it so, add the stage `flatten: {}`, as names are otherwise made snake_case"};
  const bool may_be_misspelt = table.find(column) == Table::absent && std::ranges::count(names, column) == 0;
  return {fmt::format("{} is null or absent", what),
          may_be_misspelt
              ? suggest(column, names)
              : (is_key ? "set another primary_key, use mode append, " : "give the column a default, ") + otherwise};
}

std::optional<Problem> RecordFitter::store_unmapped(Record& record, TableEditor& editor) {
  json_.clear();
  name_uses_.clear();
  for (const auto& [column, value] : unmapped_) {
    json_.append(json_.size() == 0 ? '{' : ',');
    // No column's name has this sign in it.
    const size_t use = ++name_uses_[column];
    json_.append(use == 1 ? quote(column) : quote(fmt::format("{}#{}", column, use)));
    json_.append(':');
    write_json(*value, json_);
  }
  json_.append('}');

  const uint32_t column = editor.find_or_add_own(unmapped_column, Base::json, record);
  const ColumnType& type = editor.table()[column].type;
  const std::string_view json = record.scratch.copy(json_.view());
  const auto holds = [&](const Unmapped& unmapped) {
    Value unused{};
    return converter_.convert(*unmapped.value, type, unused, record.scratch) == Fit::exact;
  };
  if (type.base == Base::jsonb ? !std::ranges::all_of(unmapped_, holds)
                               : type.base != Base::json && type != ColumnType::of(Base::text)) {
    return Problem{fmt::format("the table's {} is of type {}, which cannot hold this record's {}", unmapped_column,
                               type.name(), quote(unmapped_[0].column)),
                   "alter that column to the type json"};
  }
  record.values.insert(std::ranges::lower_bound(record.values, column, {}, &Value::column),
                       Value{column, false, {}, json, nullptr});
  if (collisions_ != 0) record.count(collision, collisions_);
  if (unmapped_.size() != collisions_) record.count(unmapped_value, unmapped_.size() - collisions_);
  return std::nullopt;
}

}  // namespace distributary
