#include "engine/flow/run_state.h"

namespace distributary {

const SchemaPtr& SchemaLedger::lost() {
  static const SchemaPtr marker = Schema::declared(Json::object());
  return marker;
}

bool SchemaLedger::guessed_right(const Entry& entry, const SchemaPtr& truth) const {
  if (!entry.relied_on || entry.assumed == truth) return true;
  return entry.assumed && truth && entry.assumed->fingerprint() == truth->fingerprint();
}

SchemaPtr SchemaLedger::advance(const SchemaPtr& truth, const Entry& entry) const {
  return entry.replaced ? entry.current : truth;
}

RunState::RunState(const Job& the_job) : job(the_job) {
  for (const PlacedStage& stage : job.stages) scopes.emplace_back(stage);
}

RunState::Destinations RunState::destinations_of(const std::string& source) {
  Destinations destinations{{{source}}};
  for (StageScope& scope : scopes) {
    for (const Renaming& before : std::exchange(destinations.names, {})) {
      const bool covered = scope.covers(before.name, before.rider);
      if (const Deriver* deriver = scope.stage().deriver(); covered && deriver != nullptr)
        destinations.templates.push_back(deriver->name_template());
      for (const Renaming& after : covered ? scope.stage().rename(before.name) : std::vector{before}) {
        destinations.names.push_back({after.name, before.may_merge || after.may_merge, after.rider});
      }
    }
  }
  return destinations;
}

}  // namespace distributary
