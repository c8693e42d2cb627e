#include "engine/flow/run_state.h"

#include "engine/json/strings.h"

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

uint32_t StreamIds::id_of(const Stream& stream) {
  std::string identity = quote(stream.name) + quote(stream.source);
  for (const Origin* origin = stream.origin.get(); origin != nullptr; origin = origin->previous.get())
    identity += origin->key;
  const std::lock_guard lock(mutex_);
  return ids_.try_emplace(std::move(identity), static_cast<uint32_t>(ids_.size())).first->second;
}

size_t StreamIds::size() {
  const std::lock_guard lock(mutex_);
  return ids_.size();
}

RunState::RunState(const Job& the_job) : job(the_job) {
  for (const PlacedStage& stage : job.stages) scopes.emplace_back(stage);
}

}  // namespace distributary
