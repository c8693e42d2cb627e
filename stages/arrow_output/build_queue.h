// Batches that wait to be built. It has no threads: whoever has time helps.
//
// Threads: any, at once.
#pragma once

#include <deque>
#include <future>
#include <memory>
#include <mutex>
#include <vector>

#include "stages/arrow_output/record_batch.h"

namespace distributary::arrow_output {

class BuildQueue {
 public:
  using Task = std::packaged_task<RecordBatch(ColumnBuilder&)>;

  std::future<RecordBatch> add(Task task);
  // Returns once no task is left to start.
  void help();

 private:
  std::mutex mutex_;
  std::deque<Task> tasks_;
  std::vector<std::unique_ptr<ColumnBuilder>> idle_builders_;
};

}  // namespace distributary::arrow_output
