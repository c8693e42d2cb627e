// Reuses chunks, so that the steady state allocates nothing. Each thread gets back the buffers that it last wrote to:
// writing to memory that another core has cached costs a tenth of the whole run.
//
// Threads: any.
#pragma once

#include <concurrentqueue.h>

#include <cstddef>
#include <deque>
#include <mutex>
#include <vector>

#include "engine/stage/chunk.h"
#include "engine/stage/sink.h"

namespace distributary {

class ChunkPool {
 public:
  ChunkPool(const Sink& sink, size_t threads) : sink_(sink), empty_(threads) {}

  Chunk* take(size_t thread);
  void give_back(Chunk* chunk);
  // Moves a chunk that has not been processed into buffers of `thread`'s own.
  Chunk* bring_home(Chunk* chunk, size_t thread);
  // Only while the graph is idle.
  std::deque<Chunk>& all() { return chunks_; }

 private:
  const Sink& sink_;
  std::vector<moodycamel::ConcurrentQueue<Chunk*>> empty_;  // By thread.
  std::mutex mutex_;
  std::deque<Chunk> chunks_;
};

}  // namespace distributary
