// The oneTBB flow graph, which gives order, back-pressure and cancellation.
//
//   read -> work -> [ sequencer -> settle -> (work again) ] for each ledger -> sequencer -> emit
//     ^------------------------------------- one more chunk may start -----------------------'
//
// `read`, `settle` and `emit` are serial; `work` runs on every thread.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "engine/base/profiler.h"
#include "engine/flow/chunk_pool.h"
#include "engine/flow/emitter.h"
#include "engine/flow/feed.h"
#include "engine/flow/run_state.h"
#include "engine/flow/worker.h"

namespace distributary {

class FlowGraph {
 public:
  FlowGraph(RunState& state, Feed& feed, Emitter& emitter, const RunControls& controls);

  // Runs until the feed is empty. Throws the first failure in input order.
  void run();
  // Bounds what `work` does in parallel by the run's number of threads.
  void on_own_threads(const std::function<void()>& work) const;
  // How many records each stream has been given. Call it once, after the last run().
  std::vector<uint64_t> records_by_stream_id();

 private:
  class Round;

  struct Thread {
    std::unique_ptr<Worker> worker;
    std::vector<uint64_t> records;  // By stream id. Counting here keeps the work out of the emitter.

    void count(Chunk& chunk);
  };

  void work(Chunk& chunk);
  void sum_up_for_history(Chunk& chunk) const;

  RunState& state_;
  Feed& feed_;
  Emitter& emitter_;
  const RunControls& controls_;
  Profiler* profiler_ = Profiler::current();
  size_t thread_count_;
  ChunkPool pool_;
  std::vector<Ledger*> ledgers_;
  std::vector<Thread> threads_;
};

}  // namespace distributary
