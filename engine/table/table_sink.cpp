#include "engine/table/table_sink.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "engine/table/batching_sink.h"
#include "engine/table/loader.h"

namespace distributary {
namespace {

using Clock = std::chrono::steady_clock;

const std::vector<std::string> mode_names{"append", "upsert", "replace"};

class TableSink final : public BatchingSink {
 public:
  TableSink(std::shared_ptr<TableStore> the_store, const OutputRequest& request, std::chrono::milliseconds interval,
            bool the_erases)
      : BatchingSink(std::move(the_store), request.load_id, the_erases),
        interval_(interval),
        has_load_id_(request.load_id.has_value()),
        loader_(*store, progress, request, keep_rejects) {}

  [[nodiscard]] std::string describe() const override {
    const std::optional<LoadMode> mode = store->mode;
    return fmt::format("{}, mode {}", store->describe(),
                       mode ? mode_names[static_cast<size_t>(*mode)] : "upsert with a key, else append");
  }
  [[nodiscard]] bool commits_as_it_goes() const override { return store->mode != LoadMode::replace; }
  void start(FileClaims& /*claims*/) override {
    store->open();
    if (!has_load_id_) return;
    // A pipe cannot be read again, so its marks must be known as it passes them.
    known_tables();
    for (const Mark& mark : store->take_marks()) progress.learn(mark);
  }

  void write(const Chunk& chunk) override {
    has_failed_ = true;
    Batch& batch = batcher.batch();
    const Clock::time_point now = Clock::now();
    if (batch.bytes == 0) batch_started_ = now;
    if (chunk.text.size() != 0) last_input_ = now;
    end_chunk(chunk);
    batcher.add(chunk);
    if (batch.bytes_in_memory() + loader_.bytes_in_memory() >= store->limits.bytes_in_memory) loader_.wait();
    if (loader_.is_idle() && is_due(batch, now)) {
      submit();
    } else if (batch.bytes_in_memory() >= store->limits.bytes_in_memory) {
      batch.spill();
    }
    has_failed_ = false;
  }

  void commit() override {
    has_failed_ = true;
    batcher.finish();
    batcher.batch().syncs =
        syncs.finish(may_finish_other_syncs() ? std::span(known_tables()) : std::span<const KnownTable>());
    submit();
    loader_.wait();
    store->finish();
    require_finished_syncs(loader_.report());
  }

  void salvage() override {
    if (!has_failed_ && commits_as_it_goes()) submit();
    loader_.wait();
  }

  void amend(Summary& summary) const override {
    amend_summary(summary, loader_.report());
    uncount_uncommitted(summary, loader_.report());
    warn_of_unwritten(summary, loader_.report(), store->warn);
  }

 private:
  void submit() {
    batcher.batch().syncs.merge(syncs.take_ended());
    loader_.submit(batcher.take());
  }

  [[nodiscard]] bool is_due(const Batch& batch, Clock::time_point now) const {
    constexpr size_t most_spilled = size_t{4} << 30;
    constexpr std::chrono::seconds silence(2);
    if (batch.bytes == 0 || store->mode == LoadMode::replace) return false;
    const size_t worthwhile = store->limits.bytes_for_commit + batch.tables.size() * store->limits.bytes_for_table;
    return batch.bytes >= std::min(worthwhile, most_spilled) || now - batch_started_ >= interval_ ||
           now - last_input_ >= silence;
  }

  std::chrono::milliseconds interval_;
  bool has_load_id_;
  Clock::time_point batch_started_;
  Clock::time_point last_input_;
  bool has_failed_ = false;  // Then later rows must not be committed, as earlier ones may not have been.
  Loader loader_;
};

}  // namespace

std::unique_ptr<Sink> make_table_sink(Options& options, const OutputRequest& request,
                                      std::shared_ptr<TableStore> store) {
  store->mode = options.choice<LoadMode>("mode", mode_names);
  const std::chrono::milliseconds interval(
      options.integer("commit_interval_ms", 0).value_or(store->limits.commit_interval_ms));
  store->activates_at_end = options.index_in("activate", {"when_finished", "at_end"}) == 1U;
  store->absent_tables = options.choice<AbsentTables>("absent_tables", {"empty", "keep"});
  const bool erases = options.index_in("deletions", {"delete", "keep"}) != 1U;
  return std::make_unique<TableSink>(std::move(store), request, interval, erases);
}

}  // namespace distributary
