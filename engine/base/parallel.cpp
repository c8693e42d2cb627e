#include "engine/base/parallel.h"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/partitioner.h>
#include <oneapi/tbb/task_arena.h>

namespace distributary {

void for_each_in_parallel(size_t count, const std::function<void(size_t)>& work) {
  if (count == 1) return work(0);
  // Isolated, so that a thread which waits here starts no outer task, with all the memory that it would take.
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(size_t{0}, count, work, tbb::simple_partitioner()); });
}

}  // namespace distributary
