// Which streams a stage applies to, over one run.
//
// Threads: planners call it at once; finish() comes after them.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "engine/flow/field_watch.h"
#include "engine/stage/stage.h"

namespace distributary {

class StageScope {
 public:
  explicit StageScope(const PlacedStage& placed);

  [[nodiscard]] Stage& stage() const { return *placed_.stage; }
  std::deque<FieldWatch>& watches() { return watches_; }

  // Whether the stage's `streams` take in this name.
  bool covers(const std::string& stream, const Setting* rider);
  // Whether the stage passes over a covered stream, because its schema lacks a field that the stage reads.
  bool passes_over(const Schema& schema);
  // Throws for a field that no stream had, and warns of a pattern that matched nothing.
  void finish(const std::function<void(const Problem&)>& warn) const;

 private:
  const PlacedStage& placed_;
  std::deque<FieldWatch> watches_;
  std::vector<std::atomic<bool>> matched_;
  std::mutex mutex_;
  std::set<std::string> uncovered_;
};

}  // namespace distributary
