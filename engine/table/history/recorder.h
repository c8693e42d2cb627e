// Adds one load's findings to the history, ahead of the commits that bring their rows.
//
// Threads: any. It takes the history's lock.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/stage/load_rules.h"
#include "engine/table/history/findings.h"
#include "engine/table/history/open_history.h"

namespace distributary {

class Recorder {
 public:
  Recorder(OpenHistory& history, const LoadRules& rules, const InputFiles& files)
      : history_(history), rules_(rules), files_(files) {}

  // Whether a segment that the history has already is recorded again, so that the marks show who has had this one.
  bool records_repeats = false;

  // All of them go into one entry.
  [[nodiscard]] RecordedSegments record(std::span<const Findings> findings);
  void finish(LoadOutcome outcome);

 private:
  class Draft;

  // Throws for a table that is parted from the history.
  void look_at_tables(const Findings& findings);
  [[nodiscard]] std::optional<uint32_t> recorded_by_another(const InputText& text, const SeenFile& file) const;

  OpenHistory& history_;
  const LoadRules& rules_;
  const InputFiles& files_;
  const uint64_t load_ = new_load_id();
  std::unordered_map<InputId, uint32_t> numbers_;
  std::vector<InputId> met_;
  std::unordered_map<std::string, bool> exists_;  // By stream, as the run found it.
  bool has_older_rows_ = false;
  bool has_changed_stages_ = false;
  bool has_warned_ = false;
  bool has_recorded_ = false;
};

// The latest segment of those stages that ends where this one does, if it says the same.
[[nodiscard]] std::optional<uint32_t> same_segment(const History& history, const Segment& segment, uint64_t stages);

}  // namespace distributary
