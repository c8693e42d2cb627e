// What became of the rows that went into commits, beside being written.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "distributary/error.h"
#include "distributary/run.h"

namespace distributary {

struct TableReport {
  uint64_t rows = 0;
  uint64_t superseded = 0;
  uint64_t outdated = 0;  // Of those superseded.
  uint64_t already_loaded = 0;
  uint64_t in_doubt = 0;  // Of those already loaded.
  uint64_t refused = 0;
  uint64_t withheld = 0;  // Versions.
  std::optional<Problem> first_refusal = {};
  std::optional<Problem> unfinished = {};  // Ends the run, once all is committed.

  [[nodiscard]] uint64_t unwritten() const { return superseded + already_loaded + refused; }
  void add(const TableReport& later);
};

// By stream.
using LoadReport = std::map<std::string, TableReport>;

// Recounts the records that the summary has as written.
void amend_summary(Summary& summary, const LoadReport& report);
// After that, for a run that may have failed.
void uncount_uncommitted(Summary& summary, const LoadReport& report);
void warn_of_unwritten(const LoadReport& report, const std::function<void(const Problem&)>& warn);
void require_finished_syncs(const LoadReport& report);

}  // namespace distributary
