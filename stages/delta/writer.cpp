#include "stages/delta/writer.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <random>
#include <thread>
#include <utility>

#include "stages/delta/features.h"
#include "stages/delta/marks.h"
#include "stages/delta/restore.h"

namespace distributary::delta {
namespace {

struct OpenTable {
  LoadedTable& table;
  Snapshot& snapshot;
  std::unique_ptr<Transaction> transaction;
  std::vector<Json> actions = {};
};

// None if nothing would change.
std::vector<Json> actions_of(const OpenTable& open) {
  Transaction& transaction = *open.transaction;
  if (!transaction.has_table()) return {};
  transaction.definition().set_notes(open.table.notes);
  std::vector<Json> actions;
  const auto add = [&](const char* name, Json value) {
    actions.emplace_back(Json::object()).set(name, std::move(value));
  };
  add("commitInfo", Json::object({{"timestamp", now_in_milliseconds()},
                                  {"operation", transaction.is_blind_append() ? "WRITE" : "MERGE"},
                                  {"operationParameters", Json::object()},
                                  {"isBlindAppend", Json::boolean(transaction.is_blind_append())},
                                  {"engineInfo", "distributary"},
                                  {"txnId", random_uuid()}}));
  if (!open.snapshot.exists())
    add("protocol", Json::object({{"minReaderVersion", Json::integer(1)}, {"minWriterVersion", Json::integer(2)}}));
  if (transaction.definition().is_changed()) add("metaData", transaction.definition().metadata());
  const LoadedTable& table = open.table;
  // A later checkpoint would hide the RESTORE.
  if (table.next_mark || (open.snapshot.restored_at() && table.marks.old.empty())) {
    for (Json& marked : transactions_for(table.next_mark.value_or(table.marks.mark), open.snapshot.transactions()))
      add("txn", std::move(marked));
  }
  std::ranges::move(transaction.file_actions(), std::back_inserter(actions));
  return actions.size() == 1 ? std::vector<Json>() : actions;
}

// Whether the commit is still right after those that others made first.
bool still_holds(const OpenTable& open) {
  const std::optional<std::vector<Json>> news =
      open.transaction->is_blind_append() ? open.snapshot.refresh() : std::nullopt;
  return news && std::ranges::none_of(*news, [&](const Json& action) {
           return action["metaData"].is(Kind::object) || action["protocol"].is(Kind::object) ||
                  open.snapshot.restored_at() || (open.table.next_mark && is_mark(action["txn"]));
         });
}

class Writer final : public TableWriter {
 public:
  Writer(ObjectStore& store, const FileSettings& settings, std::function<Snapshot&(const std::string&)> snapshot_of)
      : store_(store), settings_(settings), snapshot_of_(std::move(snapshot_of)) {}

  void begin(std::span<LoadedTable* const> tables) override {
    open_.clear();
    for (LoadedTable* table : tables) {
      Snapshot& snapshot = snapshot_of_(table->lineage.stream);
      snapshot.refresh();
      auto transaction = std::make_unique<Transaction>(snapshot, settings_);
      if (!table->may_use(snapshot.root(), transaction->definition().lineage())) continue;
      if (snapshot.exists()) check_writable(snapshot.protocol(), snapshot.metadata(), snapshot.root());
      if (table->is_declared) transaction->definition().set_lineage(table->lineage);
      table->notes = transaction->definition().notes();
      open_.emplace(table, OpenTable{*table, snapshot, std::move(transaction)});
      table->marks = marks_of(snapshot);
    }
  }

  void clear(LoadedTable& table) override {
    if (Transaction* transaction = find(table)) transaction->clear();
  }
  void apply(LoadedTable& table, const std::shared_ptr<const Changes>& changes, std::span<const Change> rows) override {
    if (Transaction* transaction = find(table)) transaction->apply(changes, rows);
  }

  RowCounts count_rows(LoadedTable& table) override {
    Transaction* transaction = find(table);
    return transaction != nullptr ? transaction->count_rows() : RowCounts();
  }

  void retire(LoadedTable& table, const std::set<int64_t>& versions, int64_t adopting) override {
    if (Transaction* transaction = find(table)) transaction->retire(versions, adopting);
  }

  void define(LoadedTable& table, const Table& definition) override {
    if (Transaction* transaction = find(table)) transaction->define(definition);
  }
  uint64_t complete(LoadedTable& table) override {
    Transaction* transaction = find(table);
    return transaction != nullptr ? transaction->complete() : 0;
  }

  std::vector<LoadedTable*> commit() override {
    std::vector<OpenTable*> waiting;
    for (auto& [table, open] : open_) {
      open.actions = actions_of(open);
      if (!open.actions.empty()) waiting.push_back(&open);
    }
    std::vector<LoadedTable*> outraced;
    while (!(waiting = try_to_commit(waiting)).empty()) {
      back_off(waiting.front()->snapshot);
      std::erase_if(waiting, [&](const OpenTable* open) {
        if (still_holds(*open)) return false;
        open->transaction->discard();
        outraced.push_back(&open->table);
        return true;
      });
    }
    if (outraced.empty()) races_lost_ = 0;
    open_.clear();
    return outraced;
  }

 private:
  Transaction* find(LoadedTable& table) {
    const auto open = open_.find(&table);
    return open == open_.end() ? nullptr : open->second.transaction.get();
  }

  // Returns those whose next version another writer has.
  std::vector<OpenTable*> try_to_commit(const std::vector<OpenTable*>& tables) {
    std::vector<ObjectStore::Claim> entries;
    entries.reserve(tables.size());
    for (const OpenTable* open : tables) entries.push_back(open->snapshot.next_entry(open->actions));
    if (!entries.empty()) store_.put_all_if_absent(entries);
    std::vector<OpenTable*> lost;
    std::vector<Snapshot*> won;
    for (size_t at = 0; at < tables.size(); ++at) {
      OpenTable& open = *tables[at];
      if (!entries[at].won) {
        lost.push_back(&open);
        continue;
      }
      won.emplace_back(&open.snapshot)->committed(open.actions);
    }
    write_checkpoints(won);
    return lost;
  }

  void write_checkpoints(std::vector<Snapshot*> snapshots) {
    try {
      std::vector<ObjectStore::Claim> checkpoints;
      std::erase_if(snapshots, [&](Snapshot* snapshot) {
        std::optional<ObjectStore::Claim> checkpoint = snapshot->checkpoint();
        if (checkpoint) checkpoints.push_back(std::move(*checkpoint));
        return !checkpoint;
      });
      if (!checkpoints.empty()) store_.put_all_if_absent(checkpoints);
      for (const Snapshot* snapshot : snapshots) snapshot->point_at_checkpoint();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the commits stand, and readers only lack a shortcut.
    }
  }

  void back_off(const Snapshot& snapshot) {
    constexpr int most_races = 200;
    if (++races_lost_ > most_races) {
      throw Error::data({"other writers keep committing first",
                         "run again when the table is less busy: it goes on from its last commit", snapshot.root()});
    }
    std::random_device random;
    const int longest = 1 << std::min(races_lost_, 9);
    std::this_thread::sleep_for(std::chrono::milliseconds(std::uniform_int_distribution(0, longest)(random)));
  }

  ObjectStore& store_;
  const FileSettings& settings_;
  std::function<Snapshot&(const std::string&)> snapshot_of_;
  std::map<LoadedTable*, OpenTable> open_;  // Those that are this stream's to touch.
  int races_lost_ = 0;
};

}  // namespace

std::unique_ptr<TableWriter> make_writer(ObjectStore& store, const FileSettings& settings,
                                         std::function<Snapshot&(const std::string&)> snapshot_of) {
  return std::make_unique<Writer>(store, settings, std::move(snapshot_of));
}

}  // namespace distributary::delta
