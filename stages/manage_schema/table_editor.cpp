#include "stages/manage_schema/table_editor.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "engine/json/moved_fields.h"
#include "engine/json/strings.h"
#include "engine/json/tracking_event.h"
#include "engine/table/member_path.h"

namespace distributary {
namespace {

using Base = ColumnType::Base;

constexpr Notice bad_hint{"bad_type_hints", "a __sql_type hint names no type that is known, and was passed over",
                          "use a type such as text, bigint, numeric(12,2), timestamp, date or json"};

// The `messageId` of an event of Jitsu's or Segment's. Others use that name for a mail, which has many events.
const Cell* message_id_in(const Row& row) {
  const Cell* id = nullptr;
  bool is_event = false;
  for (const Cell& cell : Children(row.root())) {
    const Field& source = original_field(*cell.field);
    const std::string_view path = source.depth == 1 ? source.name : "";
    if (path == "messageId") id = &cell;
    is_event = is_event || marks_tracking_event(path, cell);
  }
  return is_event ? id : nullptr;
}

// A key that the table fills in by itself is nothing that records have.
std::vector<std::string> stored_key(const Table& table) {
  const auto is_given = [&](const std::string& name) { return !table[table.find(name)].has_default; };
  const auto key =
      std::ranges::find_if(table.unique_keys, [&](const auto& names) { return std::ranges::all_of(names, is_given); });
  return key == table.unique_keys.end() ? std::vector<std::string>() : *key;
}

// A declared integer widens once a later SCHEMA has another type for it.
bool could_widen(const ColumnType& type, bool is_declared) {
  return type.base == Base::integer ||
         (!is_declared && (type.base == Base::number || type.base == Base::decimal || type.base == Base::date));
}

}  // namespace

TablePtr TableEditor::first_table() const {
  if (TablePtr stored = settings_.is_loading() ? settings_.store->find(stream) : nullptr) return stored;
  if (settings_.freeze && (settings_.is_loading() || (!settings_.store && asked.declared.empty()))) {
    throw Error::configuration({fmt::format("freeze is set, but stream {} has no table yet", quote(stream)),
                                "create the table, or load once without freeze"});
  }
  return std::make_shared<Table>(settings_.names_ignore_case());
}

const std::string& TableEditor::table_name() {
  return table_name_.empty() ? table_name_ = settings_.table_name(stream) : table_name_;
}

Table& TableEditor::edit() {
  if (draft_) return *draft_;
  clashes_.clear();
  table_ = (draft_ = std::make_shared<Table>(*table_)).get();
  return *draft_;
}

void TableEditor::follow_schema(const Record* record, bool is_bare) {
  reservations_.clear();
  if (std::vector<std::string> key = choose_key(record, is_bare); key != table_->key) edit().key = std::move(key);
  if (asked.timestamp) reserve_column(settings_, *table_, *asked.timestamp, false, reservations_);
  // A stored table that is laid out by one of its columns has named that already.
  if (table_->timestamp_column.empty()) {
    edit().timestamp_column = asked.timestamp ? reservations_.back().column : asked.usual_timestamp_column;
  }

  std::vector<ColumnClaim> claims;
  claims.reserve(asked.declared.size());
  std::vector<bool> is_taken(table_->size());
  bool has_all = true;
  for (const StreamSettings::Declared& declared : asked.declared) {
    claims.push_back({&declared.member, nullptr, declared.type ? &*declared.type : nullptr});
    if (!has_all || !declared.type) continue;
    const uint32_t column = declared.member.find_column(settings_, *table_);
    has_all = column != Table::absent && !is_taken[column];
    if (has_all) is_taken[column] = true;
  }
  if (!has_all) allot(claims, record, nullptr);
}

std::vector<std::string> TableEditor::choose_key(const Record* record, bool is_bare) {
  const TableStore* store = settings_.store.get();
  if (store != nullptr && store->mode == LoadMode::append) return {};
  std::vector<std::string> key = reserve_key(asked.key);
  if (key.empty() && !settings_.primary_key) {
    key = table_->key         ? *table_->key
          : table_->is_stored ? stored_key(*table_)
                              : reserve_key(implied_key(record, is_bare));
  }
  if (store == nullptr) return key;
  if (key.empty() && store->mode == LoadMode::upsert) {
    throw Error::configuration({fmt::format("mode upsert needs a key, and stream {} has none", quote(stream)),
                                "set manage_schema's primary_key, or use mode append"});
  }
  const auto is_same = [&](const std::vector<std::string>& other) { return same_names(key, other); };
  std::vector<std::string> before = table_->key.value_or(stored_key(*table_));
  if (is_same(before)) return before;
  if (!table_->key && (key.empty() || before.empty() || std::ranges::any_of(table_->unique_keys, is_same))) return key;
  throw Error::data({fmt::format("stream {} has the key {}, but its table has the key {}", quote(stream),
                                 describe_key(key), describe_key(before)),
                     "set manage_schema's primary_key to one of them for the whole run; to change a table's key, alter "
                     "or drop the table first"});
}

std::vector<std::string> TableEditor::reserve_key(const std::vector<NamedMember>& key) {
  std::vector<std::string> columns(key.size());
  // Two parts of a key may give one name.
  for (const bool spelled_as_name : {true, false}) {
    for (size_t at = 0; at < key.size(); ++at) {
      if ((key[at].member.path == key[at].member.name) != spelled_as_name) continue;
      reserve_column(settings_, *table_, key[at], true, reservations_);
      columns[at] = reservations_.back().column;
    }
  }
  return columns;
}

std::vector<NamedMember> TableEditor::implied_key(const Record* record, bool is_bare) const {
  const Cell* id = is_bare && record != nullptr ? message_id_in(record->row) : nullptr;
  if (id == nullptr) return {};
  return {NamedMember(FlatMember(settings_, id->field->name, "messageId"), false)};
}

void TableEditor::allot(std::span<ColumnClaim> claims, const Record* record, Converter* converter) {
  Allotment(settings_, *table_, reservations_).settle(claims);
  std::vector<const ColumnClaim*> newcomers;
  for (const ColumnClaim& claim : claims) {
    const uint32_t index = table_->find(claim.name);
    if (index == Table::absent) {
      if (claim.has_value() && !claim.is_repeat) newcomers.push_back(&claim);
    } else if ((*table_)[index].owner != claim.owner && !(*table_)[index].generated) {
      Column taken_over = (*table_)[index];
      taken_over.owner = claim.owner;
      replace(index, std::move(taken_over));
    }
  }
  if (settings_.freeze && (table_->is_stored || converter != nullptr)) return;
  leave_out_excess(newcomers);
  const Hints hints = newcomers.empty() ? Hints() : hints_in(record);
  for (const ColumnClaim* claim : newcomers) {
    const std::optional<ColumnType> named = named_type(*claim, claims, hints, record);
    const ColumnType type = named ? *named : converter != nullptr ? converter->detect(*claim->cell) : *claim->declared;
    edit().add({.name = claim->name,
                .type = settings_.storable(type),
                .may_widen = !named && could_widen(type, converter == nullptr),
                .takes_epochs = named && is_timestamp(*named),
                .owner = claim->owner});
  }
  for (const ColumnClaim* claim : newcomers) note_clash(*claim);
}

// The key always has room. What is left goes to the shallowest, and then to the lowest by bytes.
void TableEditor::leave_out_excess(std::vector<const ColumnClaim*>& newcomers) const {
  const std::vector<std::string> key = table_->key.value_or(std::vector<std::string>());
  size_t taken = table_->size() + (table_->find(unmapped_column) == Table::absent ? 1 : 0);
  for (const std::string& name : key) taken += table_->find(name) == Table::absent ? 1U : 0U;
  const size_t room = settings_.max_columns - std::min(taken, settings_.max_columns);
  std::vector<const ColumnClaim*> excess = newcomers;
  std::erase_if(excess, [&](const ColumnClaim* claim) { return std::ranges::count(key, claim->name) != 0; });
  if (excess.size() <= room) return;
  const auto first_left_out = excess.begin() + static_cast<std::ptrdiff_t>(room);
  std::ranges::nth_element(excess, first_left_out, {},
                           [](const ColumnClaim* claim) { return std::tie(claim->member->depth, claim->name); });
  std::sort(first_left_out, excess.end());
  std::erase_if(newcomers,
                [&](const ColumnClaim* claim) { return std::binary_search(first_left_out, excess.end(), claim); });
}

void TableEditor::note_clash(const ColumnClaim& claim) {
  if (claim.rival.empty()) return;
  const FlatMember& member = *claim.member;
  uint32_t rivals = table_->find(member.name);
  for (uint32_t column = 0; column < table_->size(); ++column) {
    if ((*table_)[column].owner == claim.rival) rivals = column;
  }
  // The table is not named, as a split would repeat this for each of thousands.
  clashes_.push_back(
      {fmt::format("the member {} gets the column {}, as {} has the column {}", member.path, quote(claim.name),
                   claim.rival, quote(rivals != Table::absent ? (*table_)[rivals].name : member.name)),
       fmt::format("to choose the name, set manage_schema's column_names to {{{}: NAME}}", quote(member.path))});
}

TableEditor::Hints TableEditor::hints_in(const Record* record) const {
  Hints hints;
  if (record == nullptr) return hints;
  std::string decoded;
  for (const Cell& cell : Children(record->row.root())) {
    if (!cell.field->name.starts_with(hint_prefix)) continue;
    Path path = original_path(*cell.field);
    if (path.back().erase(0, hint_prefix.size()).empty()) path.pop_back();
    hints.emplace_back(
        NamedMember(FlatMember(settings_, cell.field->name.substr(hint_prefix.size()), path_text(path)), true),
        ColumnType::named(cell.kind == Kind::string ? cell.string(decoded) : ""));
  }
  std::ranges::sort(hints, {}, [](const Hints::value_type& hint) {
    return std::pair(hint.first.text, hint.second ? hint.second->name() : "");
  });
  return hints;
}

// A name that is one member's very path means no other.
bool TableEditor::means(const NamedMember& named, const ColumnClaim& claim, std::span<const ColumnClaim> all) const {
  const NamedMember::Match match = named.match(*claim.member, claim.name);
  if (match == NamedMember::Match::exact || match == NamedMember::Match::none)
    return match == NamedMember::Match::exact;
  const std::string& path = named.member.path;
  const uint32_t own = named.member.find_column(settings_, *table_);
  return (own == Table::absent || (*table_)[own].name == claim.name) &&
         std::ranges::none_of(
             all, [&](const ColumnClaim& other) { return other.member->path == path && other.name != claim.name; });
}

std::optional<ColumnType> TableEditor::named_type(const ColumnClaim& claim, std::span<const ColumnClaim> all,
                                                  const Hints& hints, const Record* record) const {
  for (const bool is_exact : {true, false}) {
    for (const auto& [named, type] : asked.types) {
      if ((named.member.path == claim.member->path) == is_exact && means(named, claim, all)) return type;
    }
  }
  for (const bool is_exact : {true, false}) {
    for (const auto& [named, type] : hints) {
      if ((named.member.path == claim.member->path) != is_exact || !means(named, claim, all)) continue;
      if (type) return type;
      if (record != nullptr) record->count(bad_hint);
    }
  }
  return std::nullopt;
}

bool TableEditor::is_named_timestamp(uint32_t column, const FlatMember& member, const Record& record) const {
  const std::optional<ColumnType> named =
      named_type({.member = &member, .name = (*table_)[column].name}, {}, hints_in(&record), nullptr);
  return named && is_timestamp(*named);
}

uint32_t TableEditor::find_or_add_own(const char* name, Base base, const Record& record) {
  if (const uint32_t column = table_->find(name); column != Table::absent) return column;
  if (settings_.freeze)
    record.report(Warning{{fmt::format("freeze is set, but {} had to be added to a table", name), ""}});
  return edit().add({name, settings_.storable(ColumnType::of(base))});
}

bool TableEditor::may_widen(uint32_t column, const FlatMember& member) const {
  const Column& narrow = (*table_)[column];
  if (!narrow.may_widen || !settings_.widen || settings_.freeze) return false;
  const auto declared = asked.declared_bases.find(member.path);
  return (declared == asked.declared_bases.end() || declared->second != narrow.type.base) &&
         !named_type({.member = &member, .name = narrow.name}, {}, {}, nullptr);
}

}  // namespace distributary
