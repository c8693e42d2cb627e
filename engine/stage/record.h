// A record on its way through the stages, and the steps and routes that carry it. All of it belongs to one worker.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "distributary/error.h"
#include "engine/base/arena.h"
#include "engine/json/row.h"
#include "engine/stage/chunk.h"
#include "engine/stage/stream.h"
#include "engine/table/table.h"

namespace distributary {

class Route;

enum class Outcome : uint8_t { passed, written, filtered, rejected };

struct Record {
  Row row;
  Row envelope;   // The message's members other than `type`, `stream` and `record`.
  Arena scratch;  // For text that steps make; cleared for each record.
  // What manage_schema makes of the row, for a table output.
  std::vector<Value> values;
  bool is_deletion = false;

  Route* route = nullptr;
  Chunk* chunk = nullptr;
  uint32_t line = 0;   // Within the chunk.
  uint64_t epoch = 0;  // Changes with each pass over a chunk, and whenever a schema changes within one.
  Problem problem;

  [[gnu::cold]] Outcome reject(Problem why) {
    problem = std::move(why);
    return Outcome::rejected;
  }
  void count(const Notice& notice, uint64_t times = 1) const;
  void report(Event::What what) const;
};

// One stage's plan for the records of one schema.
class Step {
 public:
  virtual ~Step() = default;

  // Edits the record and lets it pass, or ends its journey: by filtering it, rejecting it, or pushing it down another
  // route and returning that outcome. A thrown Error ends the run, reject file or not.
  virtual Outcome apply(Record& record) = 0;

  // The rest is for steps that reroute.
  // The routes that it has fixed beforehand, as for a renamed stream. None, if it removes the stream or derives
  // streams.
  virtual std::span<Route> branches() { return {}; }
  // Whether every record goes down every one of branches(), unchanged. A BATCH can then be passed on unread.
  [[nodiscard]] virtual bool only_forwards() const { return false; }
  // Its stream's SCHEMA has arrived. The default sends one down each of branches().
  virtual void declare(Record& record);
  // Adds the streams that an ACTIVATE_VERSION must reach though this run may not name them.
  virtual void recall(std::vector<const Stream*>& streams);
};

// The steps that remain for a stream. Streams with the same schema share one.
struct Chain {
  std::vector<Step*> steps;
  Step* sink = nullptr;  // Null when the last step reroutes.

  auto operator<=>(const Chain&) const = default;
};

// The way from some point of the pipeline to the sink, or to the next step that reroutes, for one stream.
class Route {
 public:
  Route(const Chain& chain, const Stream& stream, std::string_view label)
      : router_(chain.sink == nullptr && chain.steps.size() == 1 ? chain.steps[0] : nullptr),
        chain_(&chain),
        stream_(&stream),
        label_(label),
        schema_(stream.schema->value_fingerprint()),
        id_(stream.id) {}

  [[gnu::always_inline]] Outcome push(Record& record) {
    record.route = this;
    if (router_ != nullptr) return router_->apply(record);
    __builtin_prefetch(label_.data());  // With thousands of streams, it has usually left the cache.
    __builtin_prefetch(label_.data() + label_.size());
    for (Step* step : chain_->steps) {
      if (const Outcome outcome = step->apply(record); outcome != Outcome::passed) return outcome;
    }
    ++open_run(record).records;
    return chain_->sink->apply(record);
  }

  // Has the emitter send the stream's SCHEMA at this point, if it has not been sent.
  Run& open_run(const Record& record) {
    if (epoch_ != record.epoch) add_run(record);
    return record.chunk->results.runs[run_];
  }

  void declare(Record& record);
  void recall(std::vector<const Stream*>& streams) const;
  // Whether records reach the sink unchanged, by the routes that it adds to `ends`, or not at all.
  bool leaves_records_alone(std::vector<Route*>& ends);

  // The stream as it is at the end of the route; the name is the same all along.
  [[nodiscard]] const Stream& stream() const { return *stream_; }
  [[nodiscard]] uint32_t stream_id() const { return id_; }
  // What Sink::label gave for the stream, padded.
  [[nodiscard]] std::string_view label() const { return label_; }
  // The current record's place in the chunk's runs. For sinks.
  [[nodiscard]] uint32_t run() const { return run_; }

 private:
  [[nodiscard]] bool reaches_sink() const { return chain_->sink != nullptr; }

  void add_run(const Record& record);

  Step* router_;  // Set if the chain is one step that reroutes. It saves a stream's record two cache misses.
  const Chain* chain_;
  const Stream* stream_;
  std::string_view label_;
  uint64_t schema_;
  uint64_t epoch_ = 0;
  uint32_t id_;
  uint32_t run_ = 0;
};

}  // namespace distributary
