// A destination. Workers encode records through its Steps; the emitter then hands it each chunk in input order.
//
// Threads: the const methods run on many workers at once, the others serially.
// Failure: any method may throw. A sink destroyed before commit() leaves no file behind.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "distributary/json.h"
#include "distributary/run.h"
#include "engine/io/file_claims.h"
#include "engine/stage/chunk.h"
#include "engine/stage/lineage.h"
#include "engine/stage/load_memory.h"
#include "engine/stage/load_rules.h"
#include "engine/stage/record.h"
#include "engine/stage/source.h"
#include "engine/stage/stream.h"

namespace distributary {

class TableStore;

// For a sink that only wants schemas and counts.
struct DiscardRecord final : Step {
  Outcome apply(Record& /*record*/) override { return Outcome::written; }
};

class Sink {
 public:
  virtual ~Sink() = default;

  [[nodiscard]] virtual std::string describe() const = 0;
  // Null unless it writes tables.
  [[nodiscard]] virtual std::shared_ptr<TableStore> tables() const { return nullptr; }
  [[nodiscard]] virtual bool follows_syncs() const { return false; }
  [[nodiscard]] virtual bool commits_as_it_goes() const { return false; }
  // Whether a BATCH message can stand for its records in this output.
  [[nodiscard]] virtual bool takes_batches() const { return false; }
  // The same for one message, in an output that otherwise wants the records.
  [[nodiscard]] virtual bool takes_batch(const Json& /*message*/) const { return takes_batches(); }

  [[nodiscard]] virtual std::unique_ptr<Encoded> make_encoded() const = 0;
  // The step adds a record to its chunk's Encoded and returns Outcome::written.
  [[nodiscard]] virtual std::unique_ptr<Step> bind(const SchemaPtr& schema) const = 0;
  // Text that the step needs for every record of a stream; it gets it back from Route::label().
  [[nodiscard]] virtual std::string label(const std::string& /*stream*/) const { return {}; }

  // Null unless it loads tables.
  [[nodiscard]] virtual LoadMemory* memory() { return nullptr; }

  // Called once, before any input is read.
  virtual void start(FileClaims& claims) = 0;
  // Called next. A sink that has had some of the input before gives a source of the rest.
  virtual std::unique_ptr<Source> choose_input(std::unique_ptr<Source> all, const LoadRules& /*rules*/) { return all; }
  // Throws if the sink cannot take a new stream. Called before any of the chunk that brings it is written.
  virtual void admit(const Stream& /*stream*/) {}
  // The calls below that follow belong at `position` of the chunk's Encoded.
  virtual void advance(const Chunk& /*chunk*/, size_t /*position*/) {}
  // A stream has appeared, or its schema has changed.
  virtual void declare(const Stream& stream) = 0;
  virtual void activate(const std::string& /*source*/, const std::string& /*stream*/, const Json& /*message*/) {}
  // An ACTIVATE_VERSION here is not passed on, because of rejected lines.
  virtual void withhold() {}
  // The tables that earlier runs derived from `source` and this one has not named. Other sinks have the split's
  // registry.
  virtual std::vector<Lineage> absent_tables(const std::string& /*source*/) { return {}; }
  // Takes what is left of the chunk.
  virtual void write(const Chunk& chunk) = 0;
  // The input has ended well. `would_derive` tells whether an earlier run's table is one of this pipeline's.
  virtual void end_input(const std::function<bool(const Lineage&)>& /*would_derive*/) {}
  virtual void commit() = 0;
  // The run has failed. A sink that commits as it goes keeps what came before the failure.
  virtual void salvage() {}
  // After that, if the failure was that the settings do not fit the input.
  virtual void note_bad_settings() {}
  // Recounts the records that it took but did not write, and warns of them.
  virtual void amend(Summary& /*summary*/) const {}

  // Adds lines to the reject file, durably, from any thread. Set before any input is read, if there is such a file.
  std::function<void(std::string_view lines)> keep_rejects;
};

}  // namespace distributary
