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
  Destinations destinations;
  for (const Followed& end : follow({.stream = source, .source = source, .splits = {}}, destinations.may_be_split))
    destinations.names.push_back(end.stream);
  return destinations;
}

bool RunState::would_derive(const Lineage& lineage) {
  bool meets_split = false;
  return std::ranges::any_of(follow(lineage, meets_split), [&](const Followed& end) {
    return end.stream.name == lineage.stream && end.splits == lineage.splits.size();
  });
}

std::vector<RunState::Followed> RunState::follow(const Lineage& lineage, bool& meets_split) {
  std::vector<Followed> streams{{{lineage.source}, 0}};
  for (StageScope& scope : scopes) {
    const Deriver* deriver = scope.stage().deriver();
    for (const auto& [before, splits] : std::exchange(streams, {})) {
      if (!scope.covers(before.name, before.rider)) {
        streams.push_back({before, splits});
        continue;
      }
      meets_split = meets_split || deriver != nullptr;
      const Lineage::Split* next = splits < lineage.splits.size() ? &lineage.splits[splits] : nullptr;
      if (deriver != nullptr && next != nullptr && next->parent == before.name &&
          next->name_template == deriver->name_template()) {
        streams.push_back({{next->name, false, before.rider}, splits + 1});
        continue;
      }
      for (const Renaming& after : scope.stage().rename(before.name))
        streams.push_back({{after.name, before.may_merge || after.may_merge, after.rider}, splits});
    }
  }
  return streams;
}

}  // namespace distributary
