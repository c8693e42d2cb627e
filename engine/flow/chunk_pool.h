// Reuses chunks, so that the steady state allocates nothing. Each thread gets back the buffers that it last wrote to:
// writing to memory that another core has cached costs a tenth of the whole run. A chunk that only waits for a thread
// is a carrier, which never holds output, so few buffers are touched at all.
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
  ChunkPool(const Sink& sink, size_t threads) : sink_(sink), empty_(threads + 1) {}

  Chunk* take_carrier() { return take(empty_.size() - 1); }
  // Moves what a carrier holds into a chunk of `thread`'s own.
  Chunk* bring_home(Chunk* carrier, size_t thread);
  void give_back(Chunk* chunk);
  // Only while the graph is idle.
  std::deque<Chunk>& all() { return chunks_; }

 private:
  Chunk* take(size_t home);

  const Sink& sink_;
  std::vector<moodycamel::ConcurrentQueue<Chunk*>> empty_;  // By thread, and then the carriers.
  std::mutex mutex_;
  std::deque<Chunk> chunks_;
};

}  // namespace distributary
