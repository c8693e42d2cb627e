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
#include "engine/table/load_report.h"
#include "engine/table/progress.h"
#include "engine/table/store.h"

namespace distributary {

class Loader {
 public:
  using KeepRejects = std::function<void(std::string_view lines)>;

  // `keep_rejects` is only called if the store goes on after refusals, and must outlive the loader.
  Loader(TableStore& store, Progress& progress, const OutputRequest& request, const KeepRejects& keep_rejects)
      : store_(store),
        progress_(progress),
        reload_(request.reload),
        on_state_(request.on_state),
        keep_rejects_(keep_rejects) {}

  // Each of these throws the failure of the batch before.
  [[nodiscard]] bool is_idle();
  void submit(std::unique_ptr<Batch> batch);
  void wait();
  [[nodiscard]] size_t bytes_in_memory() const { return running_.valid() ? bytes_in_memory_ : 0; }

  // Tables get this mark too, and those that have it are left alone. It makes a reload of one batch safe to repeat.
  void load_only_once(Mark mark) { once_ = std::move(mark); }

  // Call it when idle.
  [[nodiscard]] const LoadReport& report() const { return report_; }

 private:
  void load(Batch& batch);
  void commit_all(Batch& batch);
  void commit(TableWriter& writer, const Batch& batch, std::span<TableBatch* const> group);
  TableReport load_table(TableWriter& writer, const Batch& batch, TableBatch& part, std::string& rejects);
  bool has_any_input(std::span<TableBatch* const> group, const Marks& marks);

  TableStore& store_;
  Progress& progress_;
  bool reload_;
  Profiler* profiler_ = Profiler::current();
  OutputRequest::Text on_state_;
  const KeepRejects& keep_rejects_;
  std::vector<std::unique_ptr<TableWriter>> writers_;
  std::mutex mutex_;
  LoadReport report_;
  SyncOutcomes syncs_;
  std::optional<Mark> once_;

  size_t bytes_in_memory_ = 0;
  std::future<void> running_;  // Last, so that it has ended before the rest is destroyed.
};

}  // namespace distributary
