// The driver's side of a spread run: it plans what to read, and records in the history what the parts have read.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/table/history/plan.h"
#include "engine/table/history/recorder.h"
#include "graphs/spread.h"

namespace distributary {

class SpreadDriver {
 public:
  // Throws if the run would stop at one of the files.
  SpreadDriver(Spread the_spread, const std::vector<std::string>& inputs);

  Spread spread;  // For the executors.
  // Each step of the plan, packed, with the stored size of what it reads.
  std::vector<std::pair<std::string, uint64_t>> steps;

  [[nodiscard]] bool needs_one_committer() const { return store_.has_related(); }
  [[nodiscard]] std::vector<Problem> take_warnings() { return std::exchange(warnings_, {}); }
  // From each part's findings, in order: what the committers need to know of the history.
  [[nodiscard]] std::string record(const std::vector<std::string>& findings);
  // All has been committed. Throws if a sync has not finished.
  [[nodiscard]] Summary finish(const std::vector<Summary>& parts, const LoadReport& report);

 private:
  Job job_;
  TableStore& store_;
  FileClaims claims_;
  std::unique_ptr<Source> archive_;
  OpenHistory history_;
  Planning planning_;
  Recorder recorder_;
  RedoOrder redo_order_;
  std::vector<std::pair<InputId, Problem>> stops_unless_keyed_;
  std::vector<std::string> skipped_streams_;
  std::vector<Problem> warnings_;
};

}  // namespace distributary
