// Commits batches to a store, one after another, while the next is being gathered. It leaves out what a table's marks
// say that it has, and passes on a batch's STATE values once all its tables have committed.
//
// Threads: called by the emitter; it starts its own, as they mostly wait for the destination.
#pragma once

#include <cstdint>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "distributary/run.h"
#include "engine/base/profiler.h"
#include "engine/table/batch.h"
#include "engine/table/history/recorder.h"
#include "engine/table/load_report.h"
#include "engine/table/skipping.h"
#include "engine/table/store.h"

namespace distributary {

class Loader {
 public:
  using KeepRejects = std::function<void(std::string_view lines)>;

  // Without a recorder, the batches' segments must be recorded already. `keep_rejects` is only called if the store goes
  // on after refusals. All must outlive the loader.
  Loader(const SkippingRules& rules, Recorder* recorder, OutputRequest::Text on_state, const KeepRejects& keep_rejects)
      : store_(rules.history.store),
        rules_(rules),
        recorder_(recorder),
        on_state_(std::move(on_state)),
        keep_rejects_(keep_rejects) {}

  // Each of these throws the failure of the batch before.
  [[nodiscard]] bool is_idle();
  void submit(std::unique_ptr<Batch> batch);
  void wait();
  [[nodiscard]] size_t bytes_in_memory() const { return running_.valid() ? bytes_in_memory_ : 0; }

  // Tables that have a batch's own segments are left alone, even in a reload. That makes it safe to repeat.
  void load_only_once() { loads_only_once_ = true; }

  // Call it when idle.
  [[nodiscard]] const LoadReport& report() const { return report_; }

 private:
  void load(Batch& batch);
  void commit_all(Batch& batch);
  void commit(TableWriter& writer, const Batch& batch, std::span<TableBatch* const> group);
  TableReport load_table(TableWriter& writer, const Batch& batch, TableBatch& part, std::string& rejects);

  TableStore& store_;
  const SkippingRules& rules_;
  Recorder* recorder_;
  Profiler* profiler_ = Profiler::current();
  OutputRequest::Text on_state_;
  const KeepRejects& keep_rejects_;
  std::vector<std::unique_ptr<TableWriter>> writers_;
  std::mutex mutex_;
  LoadReport report_;
  SyncOutcomes syncs_;
  bool loads_only_once_ = false;

  size_t bytes_in_memory_ = 0;
  std::future<void> running_;  // Last, so that it has ended before the rest is destroyed.
};

}  // namespace distributary
