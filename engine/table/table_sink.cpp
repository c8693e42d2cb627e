#include "engine/table/table_sink.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "engine/base/present.h"
#include "engine/table/batching_sink.h"
#include "engine/table/history/planned_source.h"
#include "engine/table/loader.h"

namespace distributary {
namespace {

using Clock = std::chrono::steady_clock;

const std::vector<std::string> mode_names{"append", "upsert", "replace"};

class TableSink final : public BatchingSink {
 public:
  TableSink(std::shared_ptr<TableStore> the_store, OutputRequest request, std::chrono::milliseconds interval,
            bool the_erases)
      : BatchingSink(std::move(the_store), the_erases),
        request_(std::move(request)),
        interval_(interval),
        history_(*store) {}

  [[nodiscard]] std::string describe() const override {
    const std::optional<LoadMode> mode = store->mode;
    return fmt::format("{}, mode {}", store->describe(),
                       mode ? mode_names[static_cast<size_t>(*mode)] : "upsert with a key, else append");
  }
  [[nodiscard]] bool commits_as_it_goes() const override { return store->mode != LoadMode::replace; }
  void start(FileClaims& /*claims*/) override { store->open(); }

  std::unique_ptr<Source> choose_input(std::unique_ptr<Source> all, const LoadRules& given) override {
    const InputFiles& files = *all->files();
    tracker.format = files.format();
    const LoadRules& rules = planning_.emplace(history_, with_output(given, *store, request_), &tracker.signs).rules;
    const auto plan = std::make_shared<Plan>(*planning_, files);
    recorder_ = std::make_unique<Recorder>(history_, rules, files);
    loader_ = std::make_unique<Loader>(skipping_.emplace(SkippingRules{history_, rules, plan->redo_order()}),
                                       recorder_.get(), request_.on_state, keep_rejects);
    return planned_source(archive_ = std::move(all), [plan] { return plan->next(); }, *planning_);
  }

  void write(const Chunk& chunk) override {
    has_failed_ = true;
    Batch& batch = batcher.batch();
    const Clock::time_point now = Clock::now();
    if (batch.bytes == 0) batch_started_ = now;
    if (chunk.text.size() != 0) last_input_ = now;
    end_chunk(chunk);
    batcher.add(chunk);
    if (batch.bytes_in_memory() + loader_->bytes_in_memory() >= store->limits.bytes_in_memory) loader_->wait();
    if (loader_->is_idle() && is_due(batch, now)) {
      submit();
    } else if (batch.bytes_in_memory() >= store->limits.bytes_in_memory) {
      batch.spill();
    }
    has_failed_ = false;
    if (chunk.step && chunk.step->unless_keyed && tracker.unkeyed.contains(present(chunk.step->unless_keyed)))
      throw Error::data(chunk.step->stop.problem);
  }

  void commit() override {
    has_failed_ = true;
    batcher.finish();
    batcher.batch().syncs =
        syncs.finish(may_finish_other_syncs() ? std::span(known_tables()) : std::span<const KnownTable>());
    submit();
    loader_->wait();
    store->finish();
    require_finished_syncs(loader_->report());
    recorder_->finish(LoadOutcome::finished);
  }

  void salvage() override {
    if (!has_failed_ && commits_as_it_goes()) submit();
    loader_->wait();
  }
  void note_bad_settings() override { recorder_->finish(LoadOutcome::bad_settings); }

  void amend(Summary& summary) const override {
    amend_summary(summary, loader_->report());
    uncount_uncommitted(summary, loader_->report());
    add_streams(summary, skipped_streams);
    warn_of_unwritten(loader_->report(), store->warn);
  }

 private:
  void submit() {
    batcher.batch().syncs.merge(syncs.take_ended());
    batcher.batch().findings = tracker.take();
    loader_->submit(batcher.take());
  }

  [[nodiscard]] bool is_due(const Batch& batch, Clock::time_point now) const {
    constexpr size_t most_spilled = size_t{4} << 30;
    constexpr std::chrono::seconds silence(2);
    if (batch.bytes == 0 || store->mode == LoadMode::replace) return false;
    const size_t worthwhile = store->limits.bytes_for_commit + batch.tables.size() * store->limits.bytes_for_table;
    return batch.bytes >= std::min(worthwhile, most_spilled) || now - batch_started_ >= interval_ ||
           now - last_input_ >= silence;
  }

  OutputRequest request_;
  std::chrono::milliseconds interval_;
  Clock::time_point batch_started_;
  Clock::time_point last_input_;
  bool has_failed_ = false;  // Then later rows must not be committed, as earlier ones may not have been.
  OpenHistory history_;
  // These are made once the input is known.
  std::shared_ptr<Source> archive_;
  std::optional<Planning> planning_;
  std::unique_ptr<Recorder> recorder_;
  std::optional<SkippingRules> skipping_;
  std::unique_ptr<Loader> loader_;
};

}  // namespace

bool read_row_options(Options& options, TableStore& store) {
  store.mode = options.choice<LoadMode>("mode", mode_names);
  store.activates_at_end = options.index_in("activate", {"when_finished", "at_end"}) == 1U;
  return options.index_in("deletions", {"delete", "keep"}) != 1U;
}

std::unique_ptr<Sink> make_table_sink(Options& options, const OutputRequest& request,
                                      std::shared_ptr<TableStore> store) {
  const bool erases = read_row_options(options, *store);
  const std::chrono::milliseconds interval(
      options.integer("commit_interval_ms", 0).value_or(store->limits.commit_interval_ms));
  store->absent_tables = options.choice<AbsentTables>("absent_tables", {"empty", "keep"});
  return std::make_unique<TableSink>(std::move(store), request, interval, erases);
}

}  // namespace distributary
