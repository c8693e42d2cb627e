// Sends each record of one stream to each of its outputs.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/stage/count_ledger.h"
#include "engine/stage/stage.h"
#include "stages/map/record_map.h"
#include "stages/map/stream_maps.h"

namespace distributary {

// A record's random values come from the seed, its stream and its ordinal, and so from no thread's state.
struct Seeding {
  uint64_t seed;
  const CountLedger* ordinals;  // Null if no expression is random.
};

class MapStep final : public Step {
 public:
  MapStep(const StreamMaps& maps, Seeding seeding, std::vector<Problem> warnings, const Binding& binding);

  Outcome apply(Record& record) override;
  std::span<Route> branches() override { return routes_; }
  [[nodiscard]] bool only_forwards() const override;
  void declare(Record& record) override;

 private:
  struct Output {
    std::unique_ptr<RecordMap> map;  // Null if it neither filters nor edits.
    bool edits = false;
    const void** last_writer = nullptr;
    Row row;
    bool passed = false;
  };

  Outcome take_back_copies(Chunk& chunk, size_t start) const;
  static void take_turn(Output& output, Record& record);

  std::string stream_;
  std::vector<Problem> warnings_;
  python::Heap constants_;
  python::Heap heap_;
  python::Runtime runtime_;
  std::deque<Output> outputs_;
  std::vector<Route> routes_;
  std::vector<uint32_t> runs_written_;  // By the current record's copies.
  std::optional<CountLedger::Cursor> ordinals_;
};

}  // namespace distributary
