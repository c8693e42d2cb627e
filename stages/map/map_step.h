// Sends each record of one stream to each of its outputs.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/removal/remover.h"
#include "engine/removal/stream_guard.h"
#include "engine/stage/count_ledger.h"
#include "engine/stage/stage.h"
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
  struct Compiled;
  struct Shared;

  struct Output {
    Compiled* compiled;
    const void** last_writer;
    bool is_copy;
    std::unique_ptr<Remover> remover = nullptr;
  };

  Outcome take_back_copies(Chunk& chunk, size_t start) const;
  static void take_turn(Output& output, Record& record);

  Shared& shared_;
  std::vector<Output> outputs_;
  std::vector<Route> routes_;
  std::optional<StreamGuard> guard_;
  std::optional<CountLedger::Cursor> ordinals_;
  uint64_t seed_;
  std::string stream_;
  std::vector<Problem> warnings_;
};

}  // namespace distributary
