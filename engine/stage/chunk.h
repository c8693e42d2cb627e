// The unit of work: some whole lines of one input, and all that processing them gave.
//
// A chunk may be processed more than once (see ledger.h), so a worker's only effects are the results in here.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "distributary/error.h"
#include "distributary/json.h"
#include "engine/base/buffer.h"
#include "engine/stage/ledger.h"
#include "engine/stage/misfits.h"
#include "engine/stage/stream.h"
#include "engine/stage/text_counts.h"
#include "engine/stage/text_point.h"
#include "engine/stage/trace.h"

namespace distributary {

struct Cell;
struct Chunk;
class FieldWatch;
struct PlanStep;

struct Range {
  uint64_t begin;
  uint64_t end;
};

// One file or pipe.
class Input {
 public:
  explicit Input(std::string name) : name_(std::move(name)) {}
  virtual ~Input() = default;

  // Fills in the text of a chunk that its source handed out as a range. Runs on many workers at once.
  virtual void load(Chunk& /*chunk*/, Range /*range*/) const {}

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] uint64_t lines_done() const { return lines_done_; }
  void count_lines(uint64_t lines) { lines_done_ += lines; }

 private:
  std::string name_;
  uint64_t lines_done_ = 0;
};

// A chunk's records in the form that a sink writes, built by a worker.
class Encoded {
 public:
  virtual ~Encoded() = default;

  virtual void clear() = 0;
  // The current end, in any unit that the sink likes.
  [[nodiscard]] virtual size_t position() const = 0;
  // Each is given a whole message, without a newline. By default a sink has no use for it.
  virtual void add_state(std::string_view /*message*/, const Cell& /*value*/) {}
  virtual void add_other(std::string_view /*message*/) {}
  // Removes the copies of the current record, the first of which was added at `position`.
  virtual void take_back(size_t /*position*/) {}
  // The chunk is complete. This is the last chance to do work in parallel.
  virtual void seal(const Chunk& /*chunk*/) {}

  // Where in the chunk's text the current message starts, and the last well-formed one ended. The worker keeps them.
  size_t reading_at = 0;
  size_t reading_size = 0;  // Of a record's message.
  size_t read_to = 0;
  std::vector<TraceEntry> trace;  // Only for a sink that follows syncs.
};

// The records of a chunk that went to one stream under one schema. Other streams' records may lie between them.
struct Run {
  const Stream* stream;
  uint64_t schema;  // Its value_fingerprint, here so that the emitter need not follow pointers.
  size_t position;  // Of the first record, in the encoded output.
  uint32_t stream_id;
  uint32_t line;
  uint32_t records;
};

struct Declaration {
  std::string source;
  std::string_view text;
};

struct Activation {
  std::string source;
  Json message;                         // All but `type` and `stream`.
  std::vector<const Stream*> recalled;  // Derived streams that earlier runs wrote.
};

struct Rejection {
  Problem problem;
  std::string_view text;
  bool may_be_record = true;
  bool may_be_unnoticed_schema = false;
  std::vector<std::string> sources = {};  // Whose record it may be; empty for anyone's.
  std::string version = {};               // The last that its text gives, if any.
  bool may_be_schema = false;             // Of `sources`.
};

struct Sighting {
  FieldWatch* watch;
  bool found;
  std::vector<std::string> other_names = {};  // Of the record that lacked it.
  std::optional<Problem> proof = {};          // Set if lacking it proves a mistake.
};

// Given once, however often it is reported.
struct Warning {
  Problem problem;
};

// Runs serially and in input order, once every guess before it is settled. It may throw, which ends the run at its
// line.
struct Checkpoint {
  std::function<void()> pass;
  const void* subject = nullptr;  // If set, only the first checkpoint on it changes anything.
};

// Something that the emitter must act on, at its place among the runs.
struct Event {
  using What = std::variant<Declaration, Activation, Rejection, Sighting, Warning, Checkpoint>;

  uint32_t line;
  size_t position;
  size_t runs_before;
  What what;
};

// A kind of thing worth counting and warning about. Each is a constant with static storage.
struct Notice {
  std::string_view name;  // Its key in the summary.
  std::string_view what;
  std::string_view remedy;
};

struct Tally {
  const Notice* notice;
  uint64_t count;
  uint32_t first_line;
};

// The files that a BATCH message lists.
struct BatchFiles {
  std::string source;
  std::vector<std::string> paths;
  std::string envelope;  // A JSON object of the members that each record's message gets.
  std::string place;
};

struct Failure {
  uint32_t line;
  Error error;
};

struct ChunkResults {
  std::vector<Run> runs;
  std::vector<Event> events;
  std::vector<Tally> tallies;
  Misfits misfits;
  uint32_t lines = 0;
  uint64_t written = 0;
  uint64_t filtered = 0;
  // Only for a sink that keeps a history: the text to the end of the last message that is dealt with, and the rest.
  TextPoint messages;
  TextPoint rest;
  TextCounts::Ordinals ordinals;
  bool has_state = false;
  std::vector<uint32_t> unsent_runs;  // Those that need a SCHEMA, as of `compared_at`: see SentSchemas.
  uint64_t compared_at = 0;
  std::optional<Failure> failure;       // The results hold what came before it, and nothing after.
  std::optional<size_t> cut;            // Where in the text processing stopped, after a BATCH message.
  std::optional<BatchFiles> batch;      // What to read before going on from the cut.
  std::shared_ptr<const void> streams;  // Keeps every Stream named above alive.

  void clear();
};

// Which part of the input a chunk is.
struct Piece {
  // Set by the source.
  std::shared_ptr<Input> input;
  std::optional<Range> range;            // Set until Input::load has run.
  size_t start = 0;                      // Text before this belongs to another chunk.
  uint64_t input_bytes = 0;              // As stored, for progress.
  std::optional<Error> read_failure;     // What stopped the source after this text.
  std::vector<uint64_t> input_lines;     // The line number of each line of the text, and one more, if they differ.
  bool is_precedent = false;             // It is neither counted nor kept: see spread/precedents.h.
  std::shared_ptr<const PlanStep> step;  // Set if the sink has chosen what to read.
  const TextCounts* skipped = nullptr;   // Set for a precedent that stands in for text which is not read.

  // Set by the engine.
  size_t sequence = 0;
  size_t weight = 0;                        // What it counts for in the bound on bytes in flight.
  std::shared_ptr<const BatchFiles> batch;  // Set when the lines are a batch file's bare records.
  bool closing = false;                     // The engine's own last chunk: see Activations::owed().
};

struct Chunk : Piece {
  Buffer text;  // Empty, or ends in '\n'.
  LedgerNotes notes;
  std::unique_ptr<Encoded> encoded;
  ChunkResults results;
  std::vector<Run> uncounted;  // The runs of its last use, which were written but are not yet in any stream's count.
  size_t home = 0;             // The thread whose cache holds these buffers.

  void recycle();
  void keep_lines(uint32_t count);
  // Only the emitter knows line numbers, as only it has seen every chunk before this one.
  [[nodiscard]] uint64_t line_number(uint32_t line) const;
  [[nodiscard]] std::string place(uint32_t line) const;
};

}  // namespace distributary
