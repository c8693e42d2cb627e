// Decides, within a table's transaction, which of a batch's changes it has had before, and moves its mark past the
// rest. A plan has left out most such changes already, but another load may have come between.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "engine/stage/load_rules.h"
#include "engine/table/batch.h"
#include "engine/table/history/open_history.h"

namespace distributary {

// What all the commits of a run go by.
struct SkippingRules {
  OpenHistory& history;
  const LoadRules& load;
  RedoOrder redo_order = {};
};

class Skipping {
 public:
  // The table's marks must be up to date.
  Skipping(const SkippingRules& rules, const RecordedSegments& segments, const TableBatch& batch);

  // Whether the table has had this very batch.
  [[nodiscard]] bool has_had_batch() const;
  // Call it for each of the batch's changes in turn.
  [[nodiscard]] bool skips(const Change& change);
  // The change at `position` of that stretch was not applied after all, so a later run must not skip it.
  void leave_gap(size_t stretch, uint64_t position);
  // Sets the table's next mark.
  void finish();
  [[nodiscard]] uint64_t skipped_in_doubt() const { return table_.run.skipped_in_doubt - in_doubt_before_; }

 private:
  void enter_stretch();
  [[nodiscard]] bool has_had_version(uint64_t position);
  void forget_later_text(uint64_t position);
  [[nodiscard]] uint32_t substitute_for(uint32_t number, const std::set<uint64_t>& gaps);
  void fill_in(const std::vector<uint32_t>& added);

  const SkippingRules& rules_;
  const TableBatch& batch_;
  LoadedTable& table_;
  std::vector<const RecordedSegment*> segments_;  // By stretch. Null for one that is never skipped.
  std::optional<Holdings> holdings_;              // Unset if no stretch has a segment.
  std::map<uint32_t, std::set<uint64_t>> own_gaps_;
  uint64_t in_doubt_before_;
  bool has_rows_ = false;
  size_t index_ = 0;
  size_t next_stretch_ = 0;
  // Of the stretch at hand.
  const RecordedSegment* segment_ = nullptr;
  uint64_t copied_to_ = 0;
  Coverage rows_;
  std::optional<Coverage> versions_;
};

}  // namespace distributary
