#include "stages/arrow_output/build_queue.h"

#include <utility>

namespace distributary::arrow_output {

std::future<RecordBatch> BuildQueue::add(Task task) {
  const std::lock_guard lock(mutex_);
  return tasks_.emplace_back(std::move(task)).get_future();
}

void BuildQueue::help() {
  std::unique_lock lock(mutex_);
  if (tasks_.empty()) return;
  if (idle_builders_.empty()) idle_builders_.push_back(std::make_unique<ColumnBuilder>());
  std::unique_ptr<ColumnBuilder> builder = std::move(idle_builders_.back());
  idle_builders_.pop_back();
  while (!tasks_.empty()) {
    Task task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task(*builder);
    lock.lock();
  }
  idle_builders_.push_back(std::move(builder));
}

}  // namespace distributary::arrow_output
