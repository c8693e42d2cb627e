// Decides which of a batch's changes a table has had before, and moves its marks on past the rest.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/table/batch.h"
#include "engine/table/progress.h"

namespace distributary {

class Skipping {
 public:
  // The table's marks must be up to date. With `reload`, nothing is skipped.
  Skipping(TableBatch& batch, Progress& progress, bool reload);

  // Call it for each of the batch's changes in turn.
  [[nodiscard]] bool skips(const Change& change);

  // The change at `position` of that stretch was not applied after all, so a later run must not skip it.
  void leave_gap(size_t stretch, uint64_t position);
  [[nodiscard]] uint64_t skipped_in_doubt() const { return table_.skipped_in_doubt - in_doubt_before_; }

 private:
  // What the table had of one stretch's input.
  struct Loaded {
    Mark furthest;
    uint64_t before_this_run_to = 0;
    uint64_t first_closed_gap = Mark::nowhere;
    std::vector<Mark::Key> keys;  // Of the marks on this input.
  };

  [[nodiscard]] Loaded compare(const std::vector<Mark::Key>& matches, const Mark& own) const;
  void fill_gap(const Loaded& loaded, uint64_t position);
  void move_marks(const std::vector<Mark::Key>& matches, const Mark& own);
  void store(Mark mark);
  void drop(const Mark::Key& key);

  const TableBatch& batch_;
  LoadedTable& table_;
  std::vector<Loaded> loaded_;
  std::vector<std::vector<Mark::Key>> keys_;  // By stretch: of the marks on its input.
  uint64_t in_doubt_before_;
  size_t index_ = 0;
  size_t stretch_ = 0;
};

}  // namespace distributary
