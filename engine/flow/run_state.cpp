#include "engine/flow/run_state.h"

#include <algorithm>
#include <utility>

namespace distributary {

const SchemaPtr& SchemaLedger::lost() {
  static const SchemaPtr marker = Schema::declared(Json::object());
  return marker;
}

RunState::RunState(const Job& the_job) : job(the_job) {
  for (const PlacedStage& stage : job.stages) scopes.emplace_back(stage);
}

RunState::Destinations RunState::destinations_of(const std::string& source) {
  Destinations destinations{{{source}}};
  for (StageScope& scope : scopes) {
    for (const Renaming& before : std::exchange(destinations.names, {})) {
      const bool covered = scope.covers(before.name, before.rider);
      destinations.may_be_split = destinations.may_be_split || (covered && scope.stage().deriver() != nullptr);
      for (const Renaming& after : covered ? scope.stage().rename(before.name) : std::vector{before}) {
        destinations.names.push_back({after.name, before.may_merge || after.may_merge, after.rider});
      }
    }
  }
  return destinations;
}

bool RunState::would_derive(const Lineage& lineage) {
  std::vector<std::pair<Renaming, size_t>> streams{{{lineage.source}, 0}};  // With the number of splits behind each.
  for (StageScope& scope : scopes) {
    const Deriver* deriver = scope.stage().deriver();
    for (const auto& [before, splits] : std::exchange(streams, {})) {
      const Lineage::Split* next = splits < lineage.splits.size() ? &lineage.splits[splits] : nullptr;
      if (!scope.covers(before.name, before.rider)) {
        streams.emplace_back(before, splits);
      } else if (deriver != nullptr && next != nullptr && next->parent == before.name &&
                 next->name_template == deriver->name_template()) {
        streams.emplace_back(Renaming{next->name, false, before.rider}, splits + 1);
      } else {
        for (const Renaming& after : scope.stage().rename(before.name)) streams.emplace_back(after, splits);
      }
    }
  }
  return std::ranges::any_of(streams, [&](const auto& end) {
    return end.first.name == lineage.stream && end.second == lineage.splits.size();
  });
}

}  // namespace distributary
