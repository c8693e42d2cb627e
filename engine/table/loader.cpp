#include "engine/table/loader.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "engine/table/skipping.h"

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

void Loader::amend(Summary& summary, const UnwrittenByStream& unwritten) {
  // A map's copies are rows of their own, but count as one record.
  const auto recount = [&](uint64_t& as, uint64_t rows) {
    rows = std::min(rows, summary.written);
    summary.written -= rows;
    as += rows;
  };
  for (auto& [name, records] : summary.streams) {
    const auto found = unwritten.find(name);
    if (found == unwritten.end()) continue;
    const Unwritten& own = found->second;
    records -= own.superseded + own.already_loaded;
    recount(summary.superseded, own.superseded);
    recount(summary.already_loaded, own.already_loaded);
    if (own.in_doubt != 0) summary.notices[skipped_in_doubt] += own.in_doubt;
  }
}

void Loader::uncount_uncommitted(Summary& summary) const {
  uint64_t stored = 0;
  for (auto& [name, records] : summary.streams) {
    const auto found = unwritten_.find(name);
    const Unwritten own = found != unwritten_.end() ? found->second : Unwritten();
    stored += records = own.out_of - own.superseded - own.already_loaded;
  }
  summary.written = std::min(summary.written, stored);
}

void Loader::load(Batch& batch) {
  for (const TableBatch& table : batch.tables) {
    if (!table.lineage) continue;
    table.table->lineage = *table.lineage;
    table.table->is_declared = true;
  }
  for (const Mark& mark : store_.take_marks()) progress_.learn(mark);
  for (const Reach& reach : batch.reaches) progress_.learn_own(*reach.track, reach.mark);
  if (!batch.tables.empty()) commit_all(batch);
  for (std::string_view rest = batch.states; !rest.empty(); rest.remove_prefix(rest.find('\n') + 1))
    on_state_(rest.substr(0, rest.find('\n')));
}

void Loader::commit_all(Batch& batch) {
  // The largest first, so that no writer is left with one at the end.
  Group tables;
  for (TableBatch& table : batch.tables) tables.push_back(&table);
  std::ranges::stable_sort(tables, std::greater(), &TableBatch::bytes);
  std::vector<size_t> sizes(tables.size());
  std::ranges::transform(tables, sizes.begin(), &TableBatch::bytes);
  const size_t most_writers = store_.writers_for(sizes);
  const std::vector<Group> groups = groups_of(tables, batch.bytes / most_writers, store_.limits.tables_in_transaction);
  const size_t count = std::min(groups.size(), most_writers);
  if (writers_.size() < count) writers_.resize(count);
  std::atomic<size_t> next = 0;
  const auto work = [&](std::unique_ptr<TableWriter>& writer) {
    const Activity task(profiler_, "write and commit tables", Activity::Pace::parallel);
    try {
      if (!writer) writer = store_.writer();
      for (size_t group = next++; group < groups.size(); group = next++) commit(*writer, batch.spool, groups[group]);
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

void Loader::commit(TableWriter& writer, const Spool& spool, std::span<TableBatch* const> group) {
  std::vector<LoadedTable*> tables;
  std::vector<std::optional<int64_t>> revisions;
  for (const TableBatch* batch : group) {
    LoadedTable* table = tables.emplace_back(batch->table);
    revisions.push_back(table->revision);
    table->marks_added.clear();
    table->marks_dropped.clear();
  }
  writer.begin(tables);
  for (size_t at = 0; at < group.size(); ++at) {
    if (tables[at]->revision == revisions[at]) continue;
    for (const auto& [key, mark] : tables[at]->marks) progress_.learn(mark);
  }
  std::vector<Unwritten> unwritten;
  for (TableBatch* batch : group) unwritten.push_back(load_table(writer, spool, *batch));
  const std::vector<LoadedTable*> outraced =
      writer.commit([&](const Marks& marks) { return has_any_input(group, marks); });

  Group again;
  for (size_t at = 0; at < group.size(); ++at) {
    if (std::ranges::count(outraced, tables[at]) != 0) {
      for (const Mark& mark : tables[at]->marks_added) tables[at]->own_marks.erase(mark.key);
      again.push_back(group[at]);
      continue;
    }
    const std::lock_guard lock(mutex_);
    Unwritten& total = unwritten_[tables[at]->lineage.stream];
    total.superseded += unwritten[at].superseded;
    total.already_loaded += unwritten[at].already_loaded;
    total.in_doubt = tables[at]->skipped_in_doubt;
    total.out_of += unwritten[at].out_of;
  }
  if (!again.empty()) commit(writer, spool, again);
}

Loader::Unwritten Loader::load_table(TableWriter& writer, const Spool& spool, TableBatch& batch) {
  LoadedTable& table = *batch.table;
  if (once_ && table.marks.contains(once_->key)) return {};
  if (store_.mode == LoadMode::replace && table.is_declared) {
    writer.clear(table);
    for (auto& [key, mark] : std::exchange(table.marks, {})) table.marks_dropped.push_back(std::move(mark));
  }
  if (once_) table.marks.emplace(once_->key, table.marks_added.emplace_back(*once_));
  Skipping skipping(batch, progress_, reload_);
  Unwritten unwritten;
  const auto apply = [&](std::shared_ptr<Changes> changes) {
    for (Change& change : changes->list) {
      unwritten.out_of += change.layout != nullptr ? 1 : 0;
      if (!skipping.skips(change) && change.action != Change::Action::skip) continue;
      change.action = Change::Action::skip;
      unwritten.already_loaded += change.layout != nullptr ? 1 : 0;
    }
    writer.apply(table, std::move(changes));
  };
  for (const Spool::Entry& entry : batch.spilled) apply(std::make_shared<Changes>(spool.get(entry)));
  apply(batch.changes);
  if (batch.definition) writer.define(table, *batch.definition);
  unwritten.superseded = writer.complete(table);
  return unwritten;
}

bool Loader::has_any_input(std::span<TableBatch* const> group, const Marks& marks) {
  if (once_ && marks.contains(once_->key)) return true;
  for (const auto& [key, mark] : marks) progress_.learn(mark);
  const auto is_marked = [&](const TableBatch::Stretch& stretch) {
    return stretch.reach != nullptr && !progress_.matches(*stretch.reach->track, marks).empty();
  };
  return std::ranges::any_of(group,
                             [&](const TableBatch* batch) { return std::ranges::any_of(batch->stretches, is_marked); });
}

}  // namespace distributary
