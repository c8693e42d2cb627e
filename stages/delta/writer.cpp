#include "stages/delta/writer.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <random>
#include <thread>
#include <utility>

#include "stages/delta/features.h"
#include "stages/delta/marks.h"

namespace distributary::delta {
namespace {

class Writer final : public TableWriter {
 public:
  Writer(const FileSettings& settings, std::function<Snapshot&(const std::string&)> snapshot_of)
      : settings_(settings), snapshot_of_(std::move(snapshot_of)) {}

  void begin(std::span<LoadedTable* const> tables) override {
    table_ = tables.front();
    snapshot_ = &snapshot_of_(table_->lineage.stream);
    snapshot_->refresh();
    transaction_ = std::make_unique<Transaction>(*snapshot_, settings_);
    if (!table_->may_use(snapshot_->root(), transaction_->definition().lineage())) return transaction_.reset();
    if (snapshot_->exists()) check_writable(snapshot_->protocol(), snapshot_->metadata(), snapshot_->root());
    if (table_->is_declared) transaction_->definition().set_lineage(table_->lineage);
    if (std::exchange(table_->revision, snapshot_->version()) == snapshot_->version()) return;
    table_->marks.clear();
    for (const auto& [id, transaction] : snapshot_->transactions()) add_mark(transaction, table_->marks);
  }

  void clear(LoadedTable& /*table*/) override {
    if (transaction_) transaction_->clear();
  }
  void apply(LoadedTable& /*table*/, std::shared_ptr<const Changes> changes) override {
    if (transaction_) transaction_->apply(changes);
  }
  void define(LoadedTable& /*table*/, const Table& definition) override {
    if (transaction_) transaction_->define(definition);
  }
  uint64_t complete(LoadedTable& /*table*/) override { return transaction_ ? transaction_->complete() : 0; }

  bool commit(const std::function<bool(const Marks&)>& concerns_us) override {
    const std::unique_ptr<Transaction> transaction = std::move(transaction_);
    const std::optional<int64_t> version_read = std::exchange(table_->revision, std::nullopt);
    if (!transaction || !transaction->has_table()) return true;
    const std::vector<Json> actions = actions_of(*transaction);
    while (actions.size() > 1 && !snapshot_->commit(actions)) {
      back_off();
      if (transaction->is_blind_append() && still_holds(snapshot_->refresh(), concerns_us)) continue;
      transaction->discard();
      return false;
    }
    races_lost_ = 0;
    // Otherwise others' marks came in between, and all are read again.
    if (snapshot_->version() == version_read.value_or(0) + (actions.size() > 1 ? 1 : 0))
      table_->revision = snapshot_->version();
    return true;
  }

 private:
  [[nodiscard]] std::vector<Json> actions_of(Transaction& transaction) const {
    std::vector<Json> actions;
    const auto add = [&](const char* name, Json value) {
      actions.emplace_back(Json::object()).set(name, std::move(value));
    };
    add("commitInfo", Json::object({{"timestamp", Json::integer(static_cast<uint64_t>(now_in_milliseconds()))},
                                    {"operation", transaction.is_blind_append() ? "WRITE" : "MERGE"},
                                    {"operationParameters", Json::object()},
                                    {"isBlindAppend", Json::boolean(transaction.is_blind_append())},
                                    {"engineInfo", "distributary"},
                                    {"txnId", random_uuid()}}));
    if (!snapshot_->exists())
      add("protocol", Json::object({{"minReaderVersion", Json::integer(1)}, {"minWriterVersion", Json::integer(2)}}));
    if (transaction.definition().is_changed()) add("metaData", transaction.definition().metadata());
    std::map<std::string, Json> by_id;
    for (const std::vector<Mark>* marks : {&table_->marks_dropped, &table_->marks_added}) {
      for (const Mark& mark : *marks) {
        const Json marked = transaction_of(mark, marks == &table_->marks_dropped);
        by_id[marked["appId"].text()] = marked;
      }
    }
    for (auto& [id, marked] : by_id) add("txn", std::move(marked));
    std::ranges::move(transaction.file_actions(), std::back_inserter(actions));
    return actions;
  }

  static bool still_holds(const std::optional<std::vector<Json>>& news,
                          const std::function<bool(const Marks&)>& concerns_us) {
    if (!news) return false;
    Marks marks;
    for (const Json& action : *news) {
      if (action["metaData"].is(Kind::object) || action["protocol"].is(Kind::object)) return false;
      add_mark(action["txn"], marks);
    }
    return !concerns_us(marks);
  }

  void back_off() {
    constexpr int most_races = 200;
    if (++races_lost_ > most_races) {
      throw Error::data({"other writers keep committing first",
                         "run again when the table is less busy: it goes on from its last commit", snapshot_->root()});
    }
    std::random_device random;
    const int longest = 1 << std::min(races_lost_, 9);
    std::this_thread::sleep_for(std::chrono::milliseconds(std::uniform_int_distribution(0, longest)(random)));
  }

  const FileSettings& settings_;
  std::function<Snapshot&(const std::string&)> snapshot_of_;
  LoadedTable* table_ = nullptr;
  Snapshot* snapshot_ = nullptr;
  std::unique_ptr<Transaction> transaction_;  // Null if the table is not this stream's to touch.
  int races_lost_ = 0;
};

}  // namespace

std::unique_ptr<TableWriter> make_writer(const FileSettings& settings,
                                         std::function<Snapshot&(const std::string&)> snapshot_of) {
  return std::make_unique<Writer>(settings, std::move(snapshot_of));
}

}  // namespace distributary::delta
