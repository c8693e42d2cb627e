// Commits batches to a store, one after another, while the next is being gathered. It leaves out what a table's marks
// say that it has, and passes on a batch's STATE values once all its tables have committed.
//
// Threads: called by the emitter; it starts its own, as they mostly wait for the destination.
#pragma once

#include <cstdint>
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
#include "engine/table/progress.h"
#include "engine/table/store.h"

namespace distributary {

class Loader {
 public:
  struct Unwritten {
    uint64_t superseded = 0;
    uint64_t already_loaded = 0;
    uint64_t in_doubt = 0;  // Of those already loaded.
    uint64_t out_of = 0;    // All that went into commits.
  };
  static constexpr const char* skipped_in_doubt = "skipped_in_doubt";  // Among the summary's notices.

  Loader(TableStore& store, Progress& progress, const OutputRequest& request)
      : store_(store), progress_(progress), reload_(request.reload), on_state_(request.on_state) {}

  // Each of these throws the failure of the batch before.
  [[nodiscard]] bool is_idle();
  void submit(std::unique_ptr<Batch> batch);
  void wait();
  [[nodiscard]] size_t bytes_in_memory() const { return running_.valid() ? bytes_in_memory_ : 0; }

  // Tables get this mark too, and those that have it are left alone. It makes a reload of one batch safe to repeat.
  void load_only_once(Mark mark) { once_ = std::move(mark); }

  using UnwrittenByStream = std::unordered_map<std::string, Unwritten>;
  // Call it when idle.
  [[nodiscard]] const UnwrittenByStream& unwritten() const { return unwritten_; }
  static void amend(Summary& summary, const UnwrittenByStream& unwritten);
  // After amend(), for a run that may have failed.
  void uncount_uncommitted(Summary& summary) const;

 private:
  void load(Batch& batch);
  void commit_all(Batch& batch);
  void commit(TableWriter& writer, const Spool& spool, std::span<TableBatch* const> group);
  Unwritten load_table(TableWriter& writer, const Spool& spool, TableBatch& batch);
  bool has_any_input(std::span<TableBatch* const> group, const Marks& marks);

  TableStore& store_;
  Progress& progress_;
  bool reload_;
  Profiler* profiler_ = Profiler::current();
  OutputRequest::Text on_state_;
  std::vector<std::unique_ptr<TableWriter>> writers_;
  std::mutex mutex_;
  UnwrittenByStream unwritten_;
  std::optional<Mark> once_;

  size_t bytes_in_memory_ = 0;
  std::future<void> running_;  // Last, so that it has ended before the rest is destroyed.
};

}  // namespace distributary
