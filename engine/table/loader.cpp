#include "engine/table/loader.h"

#include <algorithm>
#include <atomic>
#include <tuple>
#include <utility>

#include "engine/table/table_load.h"

namespace distributary {
namespace {

using Group = std::vector<TableBatch*>;

// A small batch stays one transaction. A large one is shared out, so that the destination can use more cores.
std::vector<Group> groups_of(const Group& tables, size_t share, size_t most_tables) {
  constexpr size_t worth_a_transaction = size_t{2} << 20;
  std::vector<Group> groups;
  size_t bytes = 0;
  for (TableBatch* table : tables) {
    if (groups.empty() || groups.back().size() == most_tables || bytes >= std::max(share, worth_a_transaction)) {
      groups.emplace_back();
      bytes = 0;
    }
    groups.back().push_back(table);
    bytes += table->bytes;
  }
  return groups;
}

Group take_related(TableStore& store, Group& tables) {
  if (tables.size() < 2) return {};
  std::vector<std::string> streams;
  for (const TableBatch* table : tables) streams.push_back(table->table->lineage.stream);
  Group related;
  for (const size_t at : store.related(streams)) related.push_back(std::exchange(tables[at], nullptr));
  std::erase(tables, nullptr);
  return related;
}

}  // namespace

bool Loader::is_idle() {
  if (running_.valid() && running_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) wait();
  return !running_.valid();
}

void Loader::submit(std::unique_ptr<Batch> batch) {
  wait();
  bytes_in_memory_ = batch->bytes_in_memory();
  running_ =
      std::async(std::launch::async, [this, own = std::move(batch)]() mutable { load(*std::exchange(own, {})); });
}

void Loader::wait() {
  const Activity activity("wait for commits");
  if (running_.valid()) running_.get();
}

void Loader::load(Batch& batch) {
  for (const TableBatch& table : batch.tables) {
    if (!table.lineage) continue;
    table.table->lineage = *table.lineage;
    table.table->is_declared = true;
  }
  for (const auto& [sync, outcome] : batch.syncs) syncs_[sync] = outcome;
  if (recorder_ != nullptr) batch.segments = recorder_->record({&batch.findings, 1});
  if (!batch.tables.empty()) commit_all(batch);
  for (std::string_view rest = batch.states; !rest.empty(); rest.remove_prefix(rest.find('\n') + 1))
    on_state_(rest.substr(0, rest.find('\n')));
}

void Loader::commit_all(Batch& batch) {
  Group tables;
  for (TableBatch& table : batch.tables) tables.push_back(&table);
  const Group related = take_related(store_, tables);
  // The largest first, so that no writer is left with one at the end.
  std::ranges::stable_sort(tables, std::greater(), &TableBatch::bytes);
  std::vector<size_t> sizes(tables.size());
  std::ranges::transform(tables, sizes.begin(), &TableBatch::bytes);
  const size_t most_writers = std::max<size_t>(store_.writers_for(sizes), 1);
  std::vector<Group> groups = groups_of(tables, batch.bytes / most_writers, store_.limits.tables_in_transaction);
  if (!related.empty()) groups.insert(groups.begin(), related);
  const size_t count = std::min(groups.size(), most_writers);
  if (writers_.size() < count) writers_.resize(count);
  std::atomic<size_t> next = 0;
  const auto work = [&](std::unique_ptr<TableWriter>& writer) {
    const Activity task(profiler_, "write and commit tables", Activity::Pace::parallel);
    try {
      if (!writer) writer = store_.writer();
      for (size_t group = next++; group < groups.size(); group = next++) commit(*writer, batch, groups[group]);
    } catch (...) {
      next = groups.size();
      writer.reset();  // Gives up its locks, which another writer may be waiting for.
      throw;
    }
  };
  std::vector<std::future<void>> others;
  for (size_t at = 1; at < count; ++at) others.push_back(std::async(std::launch::async, work, std::ref(writers_[at])));
  work(writers_[0]);
  for (std::future<void>& other : others) other.get();
}

void Loader::commit(TableWriter& writer, const Batch& batch, std::span<TableBatch* const> group) {
  std::vector<LoadedTable*> tables;
  std::vector<std::pair<LoadedTable::Sync, LoadedTable::Run>> before;
  for (const TableBatch* part : group) {
    LoadedTable* table = tables.emplace_back(part->table);
    before.emplace_back(table->sync, table->run);
  }
  writer.begin(tables);
  std::vector<TableReport> reports;
  std::vector<std::string> rejects;
  for (TableBatch* part : group) reports.push_back(load_table(writer, batch, *part, rejects.emplace_back()));
  const std::vector<LoadedTable*> outraced = writer.commit();

  Group again;
  for (size_t at = 0; at < group.size(); ++at) {
    if (std::ranges::count(outraced, tables[at]) != 0) {
      std::tie(tables[at]->sync, tables[at]->run) = before[at];
      again.push_back(group[at]);
      continue;
    }
    if (!rejects[at].empty()) keep_rejects_(rejects[at]);
    const std::lock_guard lock(mutex_);
    report_[tables[at]->lineage.stream].add(reports[at]);
  }
  if (!again.empty()) commit(writer, batch, again);
}

TableReport Loader::load_table(TableWriter& writer, const Batch& batch, TableBatch& part, std::string& rejects) {
  Skipping skipping(rules_, batch.segments, part);
  if (loads_only_once_ && skipping.has_had_batch()) return {};
  TableLoad load(store_, writer, part, skipping, syncs_);
  if (store_.mode == LoadMode::replace && part.table->is_declared) load.clear();
  for (const Spool::Entry& entry : part.spilled) load.apply(std::make_shared<Changes>(batch.spool.get(entry)));
  load.apply(part.changes);
  TableReport report = load.complete(batch.is_last);
  rejects = std::move(load.rejects);
  return report;
}

}  // namespace distributary
