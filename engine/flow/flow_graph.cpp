#include "engine/flow/flow_graph.h"

#include <oneapi/tbb/concurrent_queue.h>
#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for_each.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <optional>
#include <tuple>
#include <utility>

#include "engine/base/limits.h"

namespace distributary {

namespace {

namespace flow = tbb::flow;

size_t this_thread() { return static_cast<size_t>(tbb::this_task_arena::current_thread_index()); }

}  // namespace

// One run of the graph: to the end of the input, or to a chunk that was cut at a BATCH message.
// A node that throws cancels the graph, and run() throws the same exception.
class FlowGraph::Round {
 public:
  explicit Round(FlowGraph& owner)
      : owner_(owner),
        read_(graph_, flow::serial, [this](flow::continue_msg) { read(); }),
        work_(graph_, flow::unlimited, [this](flow::continue_msg) { return work_on_oldest(); }),
        in_order_(graph_, &sequence_of),
        emit_(graph_, flow::serial, [this](Chunk* chunk) { emit(chunk); }) {
    for (Ledger* ledger : owner.ledgers_) settlers_.emplace_back(*this, *ledger);
    flow::make_edge(work_, settlers_.front().in_order);
    for (size_t at = 0; at < settlers_.size(); ++at) {
      Sequencer& next = at + 1 < settlers_.size() ? settlers_[at + 1].in_order : in_order_;
      flow::make_edge(flow::output_port<0>(settlers_[at].settle), next);
      flow::make_edge(settlers_[at].work_again, next);
    }
    flow::make_edge(in_order_, emit_);
  }

  // Returns whether there is more to read.
  bool run() {
    // A lone thread gains nothing from reading ahead, and would wait on a slow pipe with work undone.
    const size_t in_flight = owner_.thread_count_ == 1 ? 1 : chunks_per_thread * owner_.thread_count_;
    for (size_t chunk = 0; chunk < in_flight; ++chunk) read_.try_put({});
    graph_.wait_for_all();
    if (cut_ == nullptr) return false;
    owner_.feed_.resume(*cut_, read_ahead_);
    owner_.pool_.give_back(cut_);
    for (Chunk* chunk : read_ahead_) owner_.pool_.give_back(chunk);
    return true;
  }

 private:
  static constexpr size_t chunks_per_thread = 4;
  static constexpr size_t most_bytes_in_flight = size_t{64} << 20;

  using Sequencer = flow::sequencer_node<Chunk*>;
  using Work = flow::function_node<Chunk*, Chunk*>;
  using Settle = flow::multifunction_node<Chunk*, std::tuple<Chunk*>>;

  struct Settler {
    Settler(Round& round, Ledger& ledger)
        : in_order(round.graph_, &sequence_of),
          settle(round.graph_, flow::serial,
                 [this, &round, &ledger](Chunk* chunk, Settle::output_ports_type& settled) {
                   const Activity task = round.serially("settle guesses");
                   if (this == &round.settlers_.front() && round.set_aside(chunk)) return;
                   if (ledger.must_redo_first(chunk->notes)) round.work(chunk, Activity::Pace::serial);
                   ledger.settle(chunk->notes) ? std::get<0>(settled).try_put(chunk) : work_again.try_put(chunk);
                 }),
          work_again(round.graph_, flow::unlimited, [&round](Chunk* chunk) { return round.work(chunk); }) {
      flow::make_edge(in_order, settle);
    }

    Sequencer in_order;
    Settle settle;
    Work work_again;
  };

  static size_t sequence_of(const Chunk* chunk) { return chunk->sequence; }

  // Each call spends one turn to start a chunk; emit() gives the turn back.
  void read() {
    const Activity task = serially("cut the input into chunks");
    // Very long lines make chunks large, so turns are saved up until some of those have left.
    for (++turns_; turns_ > 0 && !paused_ && bytes_in_flight_ < most_bytes_in_flight; --turns_) {
      Chunk* chunk = owner_.pool_.take_carrier();
      if (!owner_.feed_.next(*chunk)) return owner_.pool_.give_back(chunk);
      chunk->sequence = sequence_++;
      bytes_in_flight_ += chunk->weight = chunk->text.size();
      waiting_.push(chunk);
      work_.try_put({});
    }
  }

  [[nodiscard]] Activity serially(const char* name) const { return {owner_.profiler_, name, Activity::Pace::serial}; }

  // oneTBB runs a thread's newest task first, which would leave finished chunks waiting for an old one.
  Chunk* work_on_oldest() {
    Chunk* carrier = nullptr;
    waiting_.try_pop(carrier);
    return work(owner_.pool_.bring_home(carrier, this_thread()));
  }

  Chunk* work(Chunk* chunk, Activity::Pace pace = Activity::Pace::parallel) {
    const Activity task(owner_.profiler_, "parse", pace);
    owner_.work(*chunk);
    return chunk;
  }

  // Chunks after a cut cannot be settled until the batch files have been, so they wait for the next round.
  bool set_aside(Chunk* chunk) {
    if (paused_) {
      read_ahead_.push_back(chunk);
      return true;
    }
    paused_ = chunk->results.cut.has_value();
    return false;
  }

  void emit(Chunk* chunk) {
    const Activity task = serially("emit schemas, gather output");
    if (owner_.controls_.cancelled != nullptr && *owner_.controls_.cancelled) {
      throw Error::data({"the run was interrupted",
                         "run it again; no output file was changed, and tables go on from their last commit"});
    }
    if (std::optional<Failure> failure = owner_.emitter_.check(*chunk)) {
      chunk->keep_lines(failure->line);
      owner_.work(*chunk);
      chunk->results.failure = std::move(failure);
    }
    owner_.emitter_.emit(*chunk);
    bytes_in_flight_ -= chunk->weight;
    if (chunk->results.cut) {
      cut_ = chunk;
    } else {
      owner_.pool_.give_back(chunk);
      read_.try_put({});
    }
  }

  FlowGraph& owner_;
  flow::graph graph_;
  flow::function_node<flow::continue_msg> read_;
  flow::function_node<flow::continue_msg, Chunk*> work_;
  std::deque<Settler> settlers_;
  Sequencer in_order_;
  flow::function_node<Chunk*> emit_;

  tbb::concurrent_queue<Chunk*> waiting_;  // One for each message to work_.
  size_t sequence_ = 0;
  size_t turns_ = 0;
  std::atomic<size_t> bytes_in_flight_ = 0;
  std::atomic<bool> paused_ = false;
  Chunk* cut_ = nullptr;
  std::vector<Chunk*> read_ahead_;
};

FlowGraph::FlowGraph(RunState& state, Feed& feed, Emitter& emitter, const RunControls& controls)
    : state_(state),
      feed_(feed),
      emitter_(emitter),
      controls_(controls),
      thread_count_(controls.threads != 0 ? controls.threads : static_cast<size_t>(tbb::info::default_concurrency())),
      pool_(*state.job.sink, thread_count_),
      ledgers_{&state.schemas},
      threads_(thread_count_) {
  for (const StageScope& scope : state.scopes) {
    if (Ledger* ledger = scope.stage().ledger()) ledgers_.push_back(ledger);
  }
}

void FlowGraph::on_own_threads(const std::function<void()>& work) const {
  // oneTBB starts no more threads than there are cores unless it is told to, for the whole process. The lowest
  // limit in force wins, so all runs set the same one.
  constexpr auto limit = tbb::global_control::max_allowed_parallelism;
  std::optional<tbb::global_control> more_threads;
  if (thread_count_ > static_cast<size_t>(tbb::info::default_concurrency())) {
    more_threads.emplace(limit, max_threads);
  }
  // It prints a warning if asked for more than a limit that the host program has set.
  tbb::task_arena(static_cast<int>(std::min(thread_count_, tbb::global_control::active_value(limit)))).execute(work);
}

void FlowGraph::run() {
  const Activity idle(nullptr);
  on_own_threads([this] {
    while (Round(*this).run()) {
    }
    // With thousands of streams, taking a worker down is too slow to do one after another.
    tbb::parallel_for_each(threads_, [this](Thread& thread) {
      const Activity task(profiler_, "plan new streams and schemas", Activity::Pace::parallel);
      thread.worker.reset();
    });
  });
}

void FlowGraph::work(Chunk& chunk) {
  if (const std::optional<Range> range = std::exchange(chunk.range, std::nullopt)) {
    try {
      chunk.input->load(chunk, *range);
    } catch (const Error& error) {
      chunk.read_failure = error;
    }
  }
  Thread& thread = threads_[this_thread()];
  thread.count(chunk);
  if (thread.worker && thread.worker->overgrown()) thread.worker.reset();
  if (!thread.worker) thread.worker = std::make_unique<Worker>(state_);
  thread.worker->process(chunk);
  if (chunk.step) sum_up_for_history(chunk);
}

void FlowGraph::sum_up_for_history(Chunk& chunk) const {
  ChunkResults& results = chunk.results;
  const std::string_view text = chunk.text.view().substr(0, results.cut.value_or(chunk.text.size()));
  results.messages = TextPoint().after(text.substr(chunk.start, chunk.encoded->read_to - chunk.start));
  results.rest = TextPoint().after(text.substr(chunk.encoded->read_to));
  for (uint32_t ledger = 0; ledger < ledgers_.size(); ++ledger) {
    for (auto& [stream, records] : ledgers_[ledger]->counted(chunk.notes))
      results.ordinals[{ledger, std::move(stream)}] = records;
  }
  if (chunk.skipped == nullptr) return;
  for (const auto& [counter, records] : chunk.skipped->ordinals) {
    if (counter.first < ledgers_.size()) ledgers_[counter.first]->count_skipped(chunk.notes, counter.second, records);
  }
}

void FlowGraph::Thread::count(Chunk& chunk) {
  for (const Run& run : chunk.uncounted) {
    if (run.stream_id >= records.size()) records.resize(run.stream_id + size_t{1});
    records[run.stream_id] += run.records;
  }
  chunk.uncounted.clear();
}

std::vector<uint64_t> FlowGraph::records_by_stream_id() {
  for (Chunk& chunk : pool_.all()) threads_[0].count(chunk);
  std::vector<uint64_t> records(state_.sent.size());
  for (const Thread& thread : threads_) {
    for (size_t id = 0; id < thread.records.size(); ++id) records[id] += thread.records[id];
  }
  return records;
}

}  // namespace distributary
