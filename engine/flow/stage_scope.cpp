#include "engine/flow/stage_scope.h"

#include <fmt/core.h>

#include "engine/base/names.h"
#include "engine/json/strings.h"

namespace distributary {

StageScope::StageScope(const PlacedStage& placed) : placed_(placed), matched_(placed.streams.size()) {
  for (Path& path : placed.stage->reads()) watches_.emplace_back(placed, std::move(path));
}

bool StageScope::covers(const std::string& stream, const Setting* rider) {
  if (placed_.rider != nullptr) return placed_.rider == rider;
  bool covered = placed_.streams.empty();
  for (size_t pattern = 0; pattern < placed_.streams.size(); ++pattern) {
    if (matches_glob(placed_.streams[pattern], stream)) matched_[pattern] = covered = true;
  }
  if (!covered) {
    constexpr size_t enough_to_suggest_from = 1000;
    const std::lock_guard lock(mutex_);
    if (uncovered_.size() < enough_to_suggest_from) uncovered_.insert(stream);
  }
  return covered;
}

bool StageScope::passes_over(const Schema& schema) {
  bool ruled_out = false;
  for (FieldWatch& watch : watches_) ruled_out = watch.rules_out(schema) || ruled_out;
  return ruled_out && placed_.streams.empty();
}

void StageScope::finish(const std::function<void(const Problem&)>& warn) const {
  for (const FieldWatch& watch : watches_) watch.finish();
  placed_.stage->finish();
  for (const Problem& warning : placed_.stage->warnings()) warn(warning);
  for (size_t pattern = 0; pattern < placed_.streams.size(); ++pattern) {
    if (matched_[pattern] || uncovered_.empty()) continue;
    warn({fmt::format("{} is set for the streams {}, but no such stream reached it", placed_.name,
                      quote(placed_.streams[pattern])),
          suggest(placed_.streams[pattern], {uncovered_.begin(), uncovered_.end()}), placed_.place});
  }
}

}  // namespace distributary
