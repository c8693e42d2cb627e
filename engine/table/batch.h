// What is committed together: changes to some tables, and the STATE messages that came among them.
#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "engine/base/large_pages.h"
#include "engine/table/changes.h"
#include "engine/table/history/findings.h"
#include "engine/table/spool.h"
#include "engine/table/store.h"
#include "engine/table/syncs.h"

namespace distributary {

struct TableBatch {
  // The changes from `first` to the next stretch come from one input.
  struct Stretch {
    SegmentId segment;
    size_t first;
    std::shared_ptr<const std::string> file;
    bool has_unversioned_rows = false;
  };

  LoadedTable* table = nullptr;
  std::optional<Lineage> lineage;     // Set once the stream has been declared.
  TablePtr definition;                // Set if the table must exist, in this form, even with no rows.
  std::vector<Spool::Entry> spilled;  // These come first.
  std::shared_ptr<Changes> changes = std::make_shared<Changes>();
  size_t count = 0;  // Of all its changes, as is the next.
  size_t bytes = 0;
  std::vector<Stretch> stretches;
  std::set<std::string> facts;  // For its notes.
};

struct Batch {
  std::deque<TableBatch> tables;
  Findings findings;
  RecordedSegments segments;                                     // What the history has made of those.
  std::unordered_set<std::shared_ptr<const RowLayout>> layouts;  // Keeps those of the changes alive.
  std::string states;                                            // Their values, one on each line.
  SyncOutcomes syncs;                                            // Those that have ended since the batch before.
  bool is_last = false;                                          // The input has ended well.
  LargePages rows;
  Spool spool;
  size_t bytes = 0;
  size_t bytes_spilled = 0;

  [[nodiscard]] size_t bytes_in_memory() const { return bytes - bytes_spilled; }
  void spill();
};

}  // namespace distributary
