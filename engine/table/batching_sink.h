// A sink that gathers rows, activations and STATE into batches for a store. What becomes of a batch is left open.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/stage/sink.h"
#include "engine/table/batcher.h"
#include "engine/table/history/plan.h"
#include "engine/table/store.h"
#include "engine/table/syncs.h"

namespace distributary {

// `rules`, with what the output's settings say.
[[nodiscard]] LoadRules with_output(LoadRules rules, const TableStore& store, const OutputRequest& request);
// Lists those that it lacks, with no records.
void add_streams(Summary& summary, const std::vector<std::string>& streams);

class BatchingSink : public Sink, public LoadMemory {
 public:
  // `erases` is as for Batcher, and `part` as for Recognizer.
  BatchingSink(std::shared_ptr<TableStore> the_store, bool the_erases, uint32_t part = 0);

  const std::shared_ptr<TableStore> store;
  const bool erases;

  [[nodiscard]] std::shared_ptr<TableStore> tables() const override { return store; }
  [[nodiscard]] bool follows_syncs() const override { return true; }
  [[nodiscard]] LoadMemory* memory() override { return this; }
  [[nodiscard]] std::unique_ptr<Encoded> make_encoded() const override;
  [[nodiscard]] std::unique_ptr<Step> bind(const SchemaPtr& schema) const override;
  void admit(const Stream& stream) override;
  void advance(const Chunk& chunk, size_t position) override;
  void declare(const Stream& stream) override;
  void activate(const std::string& source, const std::string& stream, const Json& message) override;
  void withhold() override { batcher.withhold(position_); }
  std::vector<Lineage> absent_tables(const std::string& source) override;
  void end_input(const std::function<bool(const Lineage&)>& would_derive) override;

  void remember(const std::string& source, const std::string& fact) override { batcher.remember(source, fact); }
  [[nodiscard]] bool recalls(const std::string& source, const std::string& fact) override;

 protected:
  // The tables of earlier runs. The first call looks at them all.
  const std::vector<KnownTable>& known_tables();
  // Call it once for each chunk, before the batcher has it. Gives `syncs` what is left of its trace.
  void end_chunk(const Chunk& chunk);
  // Each entry of the input's trace, with where its chunk starts.
  virtual void follow(const TraceEntry& entry, uint64_t origin) { syncs.add(entry, origin); }
  // Whether the input may finish a version that waits in a table which it does not name.
  [[nodiscard]] virtual bool may_finish_other_syncs() const { return syncs.may_finish_others(); }

  Syncs syncs;
  InputTracker tracker;
  Batcher batcher;
  std::vector<std::string> skipped_streams;  // They may repeat.

 private:
  std::unordered_map<std::string, std::string> owners_;  // Of table names.
  std::optional<std::vector<KnownTable>> known_tables_;
  std::unordered_map<std::string, std::vector<Lineage>> derived_before_;  // By source.
  std::map<std::pair<std::string, std::string>, int64_t> active_before_;  // By source and template: the newest.
  std::map<std::string, int64_t> activated_;                              // By stream: its last version.
  std::shared_ptr<Input> input_;                                          // Of the last chunk that was no BATCH's.
  uint64_t chunk_origin_ = 0;
  size_t entries_followed_ = 0;  // Of the chunk at hand.
  size_t position_ = 0;
};

}  // namespace distributary
