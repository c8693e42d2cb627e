#include "stages/delta/transaction.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/json/strings.h"
#include "engine/storage/url.h"
#include "engine/table/column_notes.h"
#include "stages/delta/features.h"
#include "stages/delta/key_set.h"
#include "stages/delta/log.h"

namespace distributary::delta {
namespace {

using Base = ColumnType::Base;

Json removal_of(const Json& add) {
  return Json::object(
      {{"path", add["path"]},
       {"deletionTimestamp", now_in_milliseconds()},
       {"dataChange", Json::boolean(true)},
       {"extendedFileMetadata", Json::boolean(true)},
       {"partitionValues", add["partitionValues"].is(Kind::object) ? add["partitionValues"] : Json::object()},
       {"size", add["size"]}});
}

}  // namespace

Transaction::Transaction(const Snapshot& snapshot, const FileSettings& settings)
    : snapshot_(snapshot),
      settings_(settings),
      definition_(snapshot.metadata(), snapshot.root()),
      may_partition_(settings.partition_by && !snapshot.exists()) {}

void Transaction::for_each_live_file(const std::function<void(const Json&)>& visit) {
  is_blind_append_ = false;
  const std::map<std::string, Json> added_so_far = added_;
  for (const auto& [path, add] : snapshot_.files()) {
    if (!removed_.contains(path)) visit(Json::parse(add).value_or(Json()));
  }
  for (const auto& [path, add] : added_so_far) visit(add);
}

void Transaction::remove(const Json& add) {
  std::string path = percent_decode(add["path"].text());
  if (added_.erase(path) != 0) return snapshot_.store().remove(snapshot_.root() + '/' + path);
  if (removed_.empty()) check_rows_removable(snapshot_.metadata(), snapshot_.root());
  removed_.emplace(std::move(path), removal_of(add));
}

void Transaction::clear() {
  for_each_live_file([this](const Json& add) { remove(add); });
}

void Transaction::define(const Table& wanted) {
  TablePtr narrower;
  std::vector<uint32_t> widened;
  for (uint32_t column = 0; column < wanted.size(); ++column) {
    const uint32_t own = definition_.find_or_add(wanted[column]);
    const Column& stored = definition_.table()[own];
    if (stored == wanted[column]) continue;
    Column updated = brought_up_to_date(stored, wanted[column], wanted.is_key(column), snapshot_.root());
    if (updated.type != stored.type) {
      if (!narrower) narrower = std::make_shared<const Table>(definition_.table());
      widened.push_back(own);
    }
    if (updated != stored) definition_.replace(own, std::move(updated));
  }
  timestamp_column_ = wanted.timestamp_column;
  if (may_partition_) lay_out_by_time();
  is_defined_ = true;
  definition_.follow(wanted);
  if (narrower) widen(narrower, widened);
}

// No reader takes a file of one type for another, so all are rewritten in this commit.
void Transaction::widen(const TablePtr& narrower, const std::vector<uint32_t>& columns) {
  const Keep check = [&](Buffer& row) {
    for_each_value(row.view(), [&](uint32_t column, std::string_view bytes) {
      const Column& wider = definition_.table()[column];
      if (std::ranges::count(columns, column) != 0 && !converted(bytes, (*narrower)[column].type, wider.type))
        throw cannot_widen(wider, snapshot_.root());
      return true;
    });
    return true;
  };
  for_each_live_file([&](const Json& add) { rewrite(add, DataFile(snapshot_.root(), add), narrower, check); });
  write(rewritten_);
}

void Transaction::lay_out_by_time() {
  const uint32_t column = definition_.table().find(timestamp_column_);
  if (column == Table::absent) return;
  if (const ColumnType& type = definition_.table()[column].type; !holds_times(type)) {
    throw Error::configuration(
        {fmt::format("partition_by is set, but the timestamp column {} is of type {}, which holds no time",
                     quote(timestamp_column_), type.name()),
         "name another with manage_schema's timestamp_column; or make it a timestamp, with column_types for epochs and "
         "add_time for other formats",
         snapshot_.root()});
  }
  definition_.partition_by(settings_.partition_by.value_or(Period::day), timestamp_column_);
  may_partition_ = false;
}

void Transaction::warn_of_missing_times() const {
  if (may_partition_) {
    settings_.warn({fmt::format("partition_by is set, but the new table {} has no column {}, so it is not partitioned",
                                snapshot_.root(), quote(timestamp_column_)),
                    "name the column of times with manage_schema's timestamp_column"});
  }
  const Table& table = definition_.table();
  for (const Definition::Partition& partition : definition_.partitions()) {
    const uint32_t source = table.find(partition.of);
    if (!partition.period || (source != Table::absent && holds_times(table[source].type))) continue;
    settings_.warn({fmt::format("the table {} is partitioned by {}, which is no column of times, so {} is null",
                                snapshot_.root(), quote(partition.of), table[partition.column].name),
                    "load into a new table, with a timestamp_column that holds times"});
  }
}

void Transaction::apply(const std::shared_ptr<const Changes>& changes, std::span<const Change> rows) {
  uint64_t fingerprint = 0;
  TablePtr table;
  pending_.hold(changes);
  for (const Change& change : rows) {
    if (change.action == Change::Action::skip) continue;
    if (std::exchange(fingerprint, change.layout->fingerprint) != change.layout->fingerprint)
      define(*(table = change.layout->table));
    pending_.add(table, change.row(), change.action == Change::Action::erase);
    if (pending_.bytes() < settings_.row_bytes) continue;
    flush();
    pending_.hold(changes);
  }
}

uint64_t Transaction::complete() {
  flush();
  return superseded_;
}

void Transaction::flush() {
  if (is_defined_) {
    warn_of_missing_times();
    may_partition_ = false;
  }
  const std::vector<std::string> key = definition_.table().key.value_or(std::vector<std::string>());
  if (!key.empty() && !pending_.rows.empty()) {
    pending_.conform(definition_);
    const auto table = std::make_shared<const Table>(definition_.table());
    superseded_ += pending_.rows.size();
    KeySet keys(*table, key, pending_.rows);
    superseded_ -= pending_.rows.size();
    for_each_live_file([&](const Json& add) {
      if (!keys.may_be_in(add)) return;
      const DataFile file(snapshot_.root(), add);
      bool has_key = false;
      file.read(*table, keys.columns(), [&](Buffer& row) { return !(has_key = keys.has_key_of(row.view())); });
      if (has_key) rewrite(add, file, table, [&](Buffer& row) { return !keys.has_key_of(row.view()); });
    });
    std::erase_if(pending_.rows, [](const RowRef& row) { return row.is_deletion; });
    // What is left of the rewritten files shares a file with the new rows, or every upsert would add a small one.
    rewritten_.conform(definition_);
    pending_.rows.insert(pending_.rows.begin(), rewritten_.rows.begin(), rewritten_.rows.end());
  }
  write(pending_);
  rewritten_ = {};
}

void Transaction::write(RowSet& rows) {
  rows.conform(definition_);
  const Table& table = definition_.table();
  bool has_data_column = false;
  for (uint32_t column = 0; column < table.size() && !has_data_column; ++column)
    has_data_column = !definition_.is_partition(column) && table[column].type.base != Base::other;
  // A table, and a file, must have one.
  if (!has_data_column && is_defined_) definition_.find_or_add({unmapped_column, ColumnType::of(Base::json)});
  for (Json& add :
       write_data_files(snapshot_.store(), snapshot_.root(), definition_, settings_.compression, rows.rows)) {
    std::string path = percent_decode(add["path"].text());
    added_.emplace(std::move(path), std::move(add));
  }
  rows = {};
}

void Transaction::rewrite(const Json& add, const DataFile& file, const TablePtr& table, const Keep& keep) {
  std::vector<uint32_t> columns;
  for (uint32_t column = 0; column < table->size(); ++column) {
    const Column& stored = (*table)[columns.emplace_back(column)];
    if (stored.type.base != Base::other) continue;
    throw Error::data(
        {fmt::format("this load would rewrite stored rows, but distributary cannot carry the {} column {}",
                     stored.type.name(), quote(stored.name)),
         "use mode append, or write to a new table", snapshot_.root()});
  }
  remove(add);
  file.read(*table, columns, [&](Buffer& row) {
    if (keep(row)) rewritten_.add(table, rewritten_.copy(row.view()));
    // Every writer may be doing this, however little it has to add.
    if (rewritten_.bytes() >= settings_.row_bytes / 3) write(rewritten_);
    return true;
  });
}

std::vector<Json> Transaction::file_actions() const {
  std::vector<Json> actions;
  actions.reserve(removed_.size() + added_.size());
  for (const auto& [path, removal] : removed_) actions.push_back(Json::object({{"remove", removal}}));
  for (const auto& [path, add] : added_) actions.push_back(Json::object({{"add", add}}));
  return actions;
}

void Transaction::discard() {
  for (const auto& [path, add] : std::exchange(added_, {})) snapshot_.store().remove(snapshot_.root() + '/' + path);
}

}  // namespace distributary::delta
