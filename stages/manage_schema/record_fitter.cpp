#include "stages/manage_schema/record_fitter.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "engine/base/hash.h"
#include "engine/base/names.h"
#include "engine/json/moved_fields.h"
#include "engine/json/strings.h"
#include "engine/table/member_path.h"
#include "stages/manage_schema/numbers.h"

namespace distributary {
namespace {

using Base = ColumnType::Base;

const Value* value_in(const Record& record, uint32_t column) {
  const auto value = std::ranges::lower_bound(record.values, column, {}, &Value::column);
  return value != record.values.end() && value->column == column ? &*value : nullptr;
}

}  // namespace

TablePlan::TablePlan(const Table& table, const Converter& converter) : version(table.find(version_column)) {
  for (const std::string& name : table.key.value_or(std::vector<std::string>()))
    key.emplace_back(name, table.find(name));
  shortcuts.reserve(table.size());
  owners.reserve(table.size());
  for (uint32_t column = 0; column < table.size(); ++column) {
    if (table[column].required && !table[column].has_default) required.push_back(column);
    fills_itself = fills_itself || table[column].has_default || table[column].generated;
    shortcuts.push_back(converter.shortcut_for(table[column].type));
    owners.push_back(hash_of(table[column].owner));
  }
}

RecordFitter::Aim RecordFitter::aim_for(const Field& field) const {
  const bool was_flattened = field.last_source != nullptr;
  auto member = std::make_unique<const FlatMember>(
      settings_, field.name,
      was_flattened ? path_text(original_path(field)) : asked_->path_of_flat(std::string(field.name)));
  const Role role = field.name.starts_with(hint_prefix) ? Role::hint
                    : member->name == deletion_column   ? Role::deletion
                                                        : Role::data;
  const uint64_t name_hash = member->name_hash;
  const uint64_t path_hash = hash_of(member->path);
  return {nullptr, 0, Shortcut::none, role, name_hash, path_hash, was_flattened ? nullptr : asked_, std::move(member)};
}

void RecordFitter::refresh(Aim& aim, const Field& field) const {
  if (aim.asked != nullptr && aim.asked != asked_) aim = aim_for(field);
}

std::optional<Problem> RecordFitter::fit(Record& record, TableEditor& editor, const TablePlan& plan) {
  asked_ = &editor.asked;
  unmapped_.clear();
  record.is_deletion = false;
  const Cell* version = settings_.store && record.envelope.size() > 1 ? version_.find(record.envelope) : nullptr;
  if (version != nullptr && version->kind == Kind::null) version = nullptr;
  if (plan.fills_itself || editor.has_changed() || !place_plain_record(record, version, editor.table(), plan))
    place_any_record(record, version, editor, plan);
  if (settings_.store && record.values.size() > settings_.store->limits.values_that_always_fit)
    unmapped_.add_excess(editor.table(), settings_.store->take_excess(editor.table(), record.values), record.scratch);
  if (std::optional<Problem> problem = editor.has_changed()
                                           ? check(record, editor.table(), TablePlan(editor.table(), converter_))
                                           : check(record, editor.table(), plan))
    return problem;
  return unmapped_.empty() ? std::nullopt : unmapped_.store(record, editor, converter_);
}

// Sets the member's column in the plan's table. Returns whether it is data and has one.
[[gnu::noinline]] bool RecordFitter::take_aim(Aim& aim, const Field& field, const Table& table,
                                              const TablePlan& plan) const {
  refresh(aim, field);
  aim.plan = nullptr;
  if (table.find(aim.name_hash, aim.column) == Table::absent || plan.owners[aim.column] != aim.path_hash) [[unlikely]]
    aim.column = aim.member->find_column(settings_, table);
  if (aim.role != Role::data || aim.column == Table::absent) return false;
  aim.plan = &plan;
  aim.shortcut = plan.shortcuts[aim.column];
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
    return take_shortcut(shortcut, cell, value) || fits_unchanged(cell, table[column], value, record.scratch);
  };
  for (const Cell& cell : Children(record.row.root())) {
    if (cell.kind == Kind::null) continue;
    Aim& aim = aim_of(cell);
    if (aim.plan != &plan && !take_aim(aim, *cell.field, table, plan)) [[unlikely]]
      return false;
    if (!take(cell, aim.column, aim.shortcut)) [[unlikely]]
      return false;
  }
  if (version != nullptr && (plan.version == Table::absent || !take(*version, plan.version, Shortcut::none)))
    return false;
  record.values.erase(record.values.begin() + (out - record.values.data()), record.values.end());
  return steps >= 0 || (needs_order_ ? sort_by_column(record.values, table) : have_own_columns(record.values, table));
}

// Whether the column holds the value exactly, with nothing to widen or to note.
bool RecordFitter::fits_unchanged(const Cell& cell, const Column& column, Value& value, Arena& scratch) {
  return converter_.convert_any(cell, column, value, scratch) == Fit::exact &&
         (!column.may_widen || !widening_.concerns(column, cell));
}

bool RecordFitter::have_own_columns(const std::vector<Value>& values, const Table& table) {
  const uint64_t serial = ++serial_;
  if (claimed_.size() < table.size()) claimed_.resize(table.size());
  return std::ranges::none_of(values, [claimed = claimed_.data(), serial](const Value& value) {
    return std::exchange(claimed[value.column], serial) == serial;
  });
}

[[gnu::noinline]] void RecordFitter::place_any_record(Record& record, const Cell* version, TableEditor& editor,
                                                      const TablePlan& plan) {
  record.values.clear();
  find_columns(record, editor, plan);
  if (version != nullptr)
    store(*version, nullptr, editor.find_or_add_own(version_column, Base::integer, record), record, editor);
  if (!contested_.empty()) settle_claims(record, editor);
  for (const auto& [cell, aim, column] : placements_) {
    if (aim->role == Role::deletion) record.is_deletion = record.is_deletion || marks_deletion(*cell);
    if (column != Table::absent) store(*cell, aim->member.get(), column, record, editor);
  }
  if (plan.fills_itself) place_nulls(record, editor.table());
  const std::optional<std::vector<std::string>>& key = editor.table().key;
  record.is_deletion = record.is_deletion && key && !key->empty();
  if (!std::ranges::is_sorted(record.values, {}, &Value::column)) sort_by_column(record.values, editor.table());
}

// Notes as contested each column that twins both have a value for, and Table::absent if a value has no column.
void RecordFitter::find_columns(Record& record, TableEditor& editor, const TablePlan& plan) {
  const Table& table = editor.table();
  ++serial_;
  placements_.clear();
  nulls_.clear();
  contested_.clear();
  claimed_.resize(std::max<size_t>(claimed_.size(), table.size()));
  for (const Cell& cell : Children(record.row.root())) {
    Aim& aim = aim_of(cell);
    refresh(aim, *cell.field);
    if (aim.role == Role::hint) continue;
    if (cell.kind == Kind::null) {
      nulls_.push_back({&cell, &aim, Table::absent});
      continue;
    }
    if (!editor.has_changed() && aim.plan != &plan) take_aim(aim, *cell.field, table, plan);
    const uint32_t column = editor.has_changed() ? aim.member->find_column(settings_, table) : aim.column;
    placements_.push_back({&cell, &aim, column});
    if (column == Table::absent || std::exchange(claimed_[column], serial_) == serial_) contested_.push_back(column);
  }
  std::ranges::sort(contested_);
}

void RecordFitter::settle_claims(Record& record, TableEditor& editor) {
  claims_.clear();
  std::vector<Placement*> claimants;
  std::vector<uint64_t> names;
  for (Placement& placement : placements_) {
    if (!std::ranges::binary_search(contested_, placement.column)) continue;
    claimants.push_back(&placement);
    claims_.push_back({placement.aim->member.get(), placement.cell});
    if (placement.column == Table::absent) names.push_back(placement.aim->name_hash);
  }
  // A null makes no column, but it does keep a rival from taking its name.
  std::ranges::sort(names);
  for (const Placement& null : nulls_) {
    if (std::ranges::binary_search(names, null.aim->name_hash)) claims_.push_back({null.aim->member.get(), null.cell});
  }
  editor.allot(claims_, &record, &converter_);
  for (size_t at = 0; at < claimants.size(); ++at) {
    const ColumnClaim& claim = claims_[at];
    claimants[at]->column = claim.is_repeat ? Table::absent : editor.table().find(claim.name);
    if (claimants[at]->column == Table::absent && !claim.is_repeat) unmapped_.add(claim.name, *claim.cell);
  }
}

// `member` is null for the version.
void RecordFitter::store(const Cell& cell, const FlatMember* member, uint32_t column, Record& record,
                         TableEditor& editor) {
  const Column* target = &editor.table()[column];
  if (target->generated) return unmapped_.add(record.scratch.copy(target->name), cell);
  Value& value = record.values.emplace_back();
  value.column = column;
  value.source = &cell;
  Fit fit = converter_.convert(cell, *target, value, record.scratch);
  if (member != nullptr && (fit == Fit::none || (target->may_widen && widening_.concerns(*target, cell)))) {
    fit = change_column(fit, *member, record, editor);
    target = &editor.table()[column];
  }
  if (fit != Fit::exact) unmapped_.add(record.scratch.copy(target->name), cell);
  if (fit != Fit::none) return;
  // Left out, it would become the column's default, which is no value of this record's.
  value.is_null = target->has_default && !target->required;
  if (!value.is_null) record.values.pop_back();
}

// For the value that was stored last. Returns how it fits afterwards.
Fit RecordFitter::change_column(Fit fit, const FlatMember& member, Record& record, TableEditor& editor) {
  Value& value = record.values.back();
  const Cell& cell = *value.source;
  Column column = editor.table()[value.column];
  std::optional<Column> changed;
  if (is_timestamp(column.type) && !column.takes_epochs && number_in(cell) &&
      editor.is_named_timestamp(value.column, member, record)) {
    (changed = column)->takes_epochs = true;
  } else if ((fit == Fit::none || Widening::outgrows(column, cell)) && editor.may_widen(value.column, member)) {
    changed = widening_.widen(editor.stream, editor.table(), value.column, cell, converter_.is_time(cell));
  }
  Value converted = value;
  if (const Fit new_fit = changed ? converter_.convert(cell, *changed, converted, record.scratch) : Fit::none;
      changed && new_fit != Fit::none) {
    column = std::move(*changed);
    value = converted;
    fit = new_fit;
  }
  if (fit != Fit::none && column.may_widen) column.digits = column.digits | widening_.digits_to_note(column, cell);
  if (column != editor.table()[value.column]) editor.replace(value.column, std::move(column));
  return fit;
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
  ++serial_;
  claimed_.resize(std::max<size_t>(claimed_.size(), table.size()));
  for (const Value& value : record.values) claimed_[value.column] = serial_;
  for (const Placement& null : nulls_) {
    const FlatMember& member = *null.aim->member;
    uint32_t column = member.find_column(settings_, table);
    if (column == Table::absent) {
      column = table.find(member.first_choice(table));
      if (column == Table::absent || !table[column].owner.empty()) continue;
    }
    const Column& target = table[column];
    if (!target.has_default || target.required || target.generated || target.name == unmapped_column) continue;
    if (std::exchange(claimed_[column], serial_) != serial_) record.values.push_back({column, true, {}, {}, nullptr});
  }
}

[[gnu::always_inline]] inline std::optional<Problem> RecordFitter::check(const Record& record, const Table& table,
                                                                         const TablePlan& plan) const {
  size_t key_bytes = 0;
  for (const auto& [name, column] : plan.key) {
    const Value* value = value_in(record, column);
    // The nearest value would stand for several keys.
    if (value == nullptr || value->is_null || unmapped_.has(value->source))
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
  if (unmapped_.has(column)) {
    const uint32_t index = table.find(column);
    return {index == Table::absent ? fmt::format("the frozen table lacks {}", what)
                                   : fmt::format("{} is of type {}, which cannot hold this record's value", what,
                                                 table[index].type.name()),
            "alter the table, or set the type of a new one with manage_schema's column_types; " + otherwise};
  }
  const std::vector<std::string> names = record.row.names();
  const bool may_be_misspelt = table.find(column) == Table::absent && std::ranges::count(names, column) == 0;
  return {fmt::format("{} is null or absent", what),
          may_be_misspelt
              ? suggest(column, names)
              : (is_key ? "set another primary_key, use mode append, " : "give the column a default, ") + otherwise};
}

}  // namespace distributary
