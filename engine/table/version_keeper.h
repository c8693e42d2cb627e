// Applies the rules of versions to one table, within one transaction: which version is active, which one waits, and
// which rows they retire.
#pragma once

#include <cstdint>
#include <optional>

#include "distributary/error.h"
#include "engine/table/store.h"
#include "engine/table/syncs.h"

namespace distributary {

class VersionKeeper {
 public:
  VersionKeeper(TableWriter& writer, LoadedTable& table, const SyncOutcomes& outcomes)
      : writer_(writer), table_(table), versions_(table.notes.versions), outcomes_(outcomes) {}

  // Whether act_on() has work to do. The writer must first be given the rows before the change.
  [[nodiscard]] bool is_concerned(const Change& change) const;
  void act_on(const Change& change);
  [[nodiscard]] bool is_outdated(const Change& row) const {
    return row.version != no_version && versions_ && versions_->active && row.version != *versions_->active &&
           is_older(row.version, *versions_->active);
  }
  // The destination has refused one of the table's rows.
  void note_refusal();
  // The input has ended. With `is_sign`, that shows that its syncs have finished.
  void finish(bool is_sign);

  uint64_t withheld = 0;              // Versions that would have taken effect but for a rejected record.
  std::optional<Problem> unfinished;  // A sync of this run's.

 private:
  [[nodiscard]] bool joins_waiting_version(const Change& row) const;
  [[nodiscard]] const SyncOutcome* outcome_of(const WaitingVersion& waiting) const;
  void announce(const Change& change);
  // Returns whether the waiting version has taken effect.
  bool settle(const SyncOutcome& outcome, const RowCounts& counts);
  void activate(int64_t version, bool adopts, const RowCounts& counts);

  TableWriter& writer_;
  LoadedTable& table_;
  std::optional<TableNotes::Versions>& versions_;
  const SyncOutcomes& outcomes_;
};

}  // namespace distributary
