#include "engine/table/loader.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "engine/io/output_file.h"

namespace distributary {
namespace {

using Group = std::vector<TableBatch*>;

// A small batch stays one transaction. A large one is shared out, so that the destination can use more cores.
std::vector<Group> groups_of(Batch& batch, const TableStore::Limits& limits) {
  constexpr size_t worth_a_transaction = size_t{2} << 20;
  const size_t share = std::max(worth_a_transaction, batch.bytes / limits.writers);
  std::vector<Group> groups;
  size_t bytes = 0;
  for (TableBatch& table : batch.tables) {
    if (groups.empty() || groups.back().size() == limits.tables_in_transaction || bytes >= share) {
      groups.emplace_back();
      bytes = 0;
    }
    groups.back().push_back(&table);
    bytes += table.changes.bytes.size() + table.changes.list.size() * sizeof(Change);
  }
  return groups;
}

void move_mark(LoadedTable& table, const std::vector<Mark::Key>& matches, const Mark& mark) {
  if (!matches.empty() && matches.back().bytes > mark.key.bytes) return;
  for (const Mark::Key& key : matches) {
    if (table.marks.at(key).complete) continue;
    table.marks.erase(key);
    if (std::erase_if(table.marks_added, [&](const Mark& added) { return added.key == key; }) == 0)
      table.marks_dropped.push_back(key);
  }
  if (table.marks.emplace(mark.key, mark).second) table.marks_added.push_back(mark);
}

}  // namespace

bool Loader::is_idle() {
  if (running_.valid() && running_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) wait();
  return !running_.valid();
}

void Loader::submit(std::unique_ptr<Batch> batch) {
  wait();
  running_ =
      std::async(std::launch::async, [this, own = std::move(batch)]() mutable { load(*std::exchange(own, {})); });
}

void Loader::wait() {
  if (running_.valid()) running_.get();
}

void Loader::load(Batch& batch) {
  for (const TableBatch& table : batch.tables) {
    if (!table.lineage) continue;
    table.table->lineage = *table.lineage;
    table.table->is_declared = true;
  }
  if (store_.mode == LoadMode::replace) {
    defer(batch);
    if (!batch.is_last) return;
    batch.states = deferred_rest_.states;
  }
  for (const Reach& reach : batch.reaches) progress_.learn_own(*reach.track, reach.mark);
  commit_all(batch);
  if (!batch.states.empty()) OutputFile("-").file().write(batch.states);
}

void Loader::defer(Batch& batch) {
  deferred_rest_.layouts.merge(batch.layouts);
  deferred_rest_.states += batch.states;
  for (TableBatch& table : batch.tables) {
    Deferred& deferred = deferred_[table.table];
    if (!batch.is_last) deferred.entries.push_back(spool_.put(table.changes));
    for (const auto& [reach, first] : table.stretches) {
      if (reach != nullptr && reach->mark.complete) deferred.marks.emplace(reach->mark.key, reach->mark);
    }
  }
}

void Loader::commit_all(Batch& batch) {
  const std::vector<Group> groups = groups_of(batch, store_.limits);
  const size_t count = std::min(groups.size(), store_.limits.writers);
  if (writers_.size() < count) writers_.resize(count);
  std::atomic<size_t> next = 0;
  const auto work = [&](std::unique_ptr<TableWriter>& writer) {
    try {
      if (!writer) writer = store_.writer();
      for (size_t group = next++; group < groups.size(); group = next++) commit(*writer, groups[group]);
    } catch (...) {
      next = groups.size();
      writer.reset();  // Gives up its locks, which another writer may be waiting for.
      throw;
    }
  };
  std::vector<std::future<void>> others;
  for (size_t at = 1; at < count; ++at) others.push_back(std::async(std::launch::async, work, std::ref(writers_[at])));
  if (count != 0) work(writers_[0]);
  for (std::future<void>& other : others) other.get();
}

void Loader::commit(TableWriter& writer, std::span<TableBatch* const> group) {
  std::vector<LoadedTable*> tables;
  for (const TableBatch* batch : group) tables.push_back(batch->table);
  std::vector<Unwritten> unwritten(group.size());
  do {
    std::vector<std::optional<int64_t>> revisions;
    for (LoadedTable* table : tables) {
      revisions.push_back(table->revision);
      table->marks_added.clear();
      table->marks_dropped.clear();
    }
    writer.begin(tables);
    for (size_t at = 0; at < group.size(); ++at) {
      if (tables[at]->revision == revisions[at]) continue;
      for (const auto& [key, mark] : tables[at]->marks) progress_.learn(mark);
    }
    for (size_t at = 0; at < group.size(); ++at) {
      const bool replaces = store_.mode == LoadMode::replace && tables[at]->is_declared;
      unwritten[at] = replaces ? replace(writer, *group[at]) : add_to(writer, *group[at]);
      if (group[at]->definition) writer.define(*tables[at], *group[at]->definition);
    }
  } while (!writer.commit());

  const std::lock_guard lock(mutex_);
  for (size_t at = 0; at < group.size(); ++at) {
    Unwritten& total = unwritten_[tables[at]->lineage.stream];
    total.superseded += unwritten[at].superseded;
    total.already_loaded += unwritten[at].already_loaded;
  }
}

Loader::Unwritten Loader::add_to(TableWriter& writer, TableBatch& batch) {
  LoadedTable& table = *batch.table;
  std::vector<Change>& list = batch.changes.list;
  // An input has two stretches when a BATCH's files lie between them, and its mark must wait for the second.
  std::unordered_map<const Reach*, size_t> last_stretch;
  for (size_t at = 0; at < batch.stretches.size(); ++at) last_stretch[batch.stretches[at].reach] = at;
  for (size_t at = 0; at < batch.stretches.size(); ++at) {
    const auto& [reach, first] = batch.stretches[at];
    if (reach == nullptr || reach->mark.key.bytes == 0) continue;
    const std::vector<Mark::Key> matches = progress_.matches(*reach->track, table.marks);
    const uint64_t loaded_to = matches.empty() || reload_ ? 0 : matches.back().bytes;
    const size_t end = at + 1 < batch.stretches.size() ? batch.stretches[at + 1].first : list.size();
    for (size_t change = first; change < end && list[change].position < loaded_to; ++change)
      list[change].action = Change::Action::skip;
    if (last_stretch[reach] == at) move_mark(table, matches, reach->mark);
  }
  const auto skipped = std::ranges::count_if(
      list, [](const Change& change) { return change.action == Change::Action::skip && change.layout != nullptr; });
  return {writer.apply(table, batch.changes), static_cast<uint64_t>(skipped)};
}

Loader::Unwritten Loader::replace(TableWriter& writer, TableBatch& batch) {
  LoadedTable& table = *batch.table;
  const Deferred& deferred = deferred_.at(&table);
  writer.clear(table);
  table.marks = deferred.marks;
  for (const auto& [key, mark] : table.marks) table.marks_added.push_back(mark);
  Unwritten unwritten;
  for (const Spool::Entry& entry : deferred.entries) unwritten.superseded += writer.apply(table, spool_.get(entry));
  unwritten.superseded += writer.apply(table, batch.changes);
  return unwritten;
}

}  // namespace distributary
