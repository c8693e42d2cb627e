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
  VersionKeeper(VersionedRows& rows, LoadedTable& table, const SyncOutcomes& outcomes)
      : rows_(rows), table_(table), outcomes_(outcomes) {}

  // Call it before `replace` empties the table.
  void note_replacing();
  // Whether act_on() has work to do. `rows` must first be given those before the change.
  [[nodiscard]] bool is_concerned(const Change& change) const;
  void act_on(const Change& change);
  [[nodiscard]] bool is_outdated(const Change& row) const {
    return row.version != no_version && row.version != active() && is_older(row.version, active());
  }
  // The destination has refused one of the table's rows.
  void note_refusal();
  // The input has ended. With `is_sign`, that shows that its syncs have finished.
  void finish(bool is_sign);

  uint64_t withheld = 0;              // Versions that would have taken effect but for a rejected record.
  std::optional<Problem> unfinished;  // A sync of this run's.

 private:
  // Null unless a version waits.
  [[nodiscard]] WaitingVersion* waiting() const;
  [[nodiscard]] int64_t active() const {
    const std::optional<TableNotes::Versions>& versions = table_.notes.versions;
    return versions ? versions->active.value_or(no_version) : no_version;
  }
  // The first call for a table without notes looks at its rows.
  TableNotes::Versions& versions();
  [[nodiscard]] bool joins_waiting_version(const Change& row) const;
  [[nodiscard]] const SyncOutcome* outcome_of(const WaitingVersion& sync) const;
  [[nodiscard]] bool may_end_waiting(const Change& change) const;
  void announce(const Change& change);
  // Returns whether the waiting version has taken effect.
  bool settle(WaitingVersion& sync, const SyncOutcome& outcome, const RowCounts& counts);
  void activate(int64_t version, bool adopts, const RowCounts& counts);

  VersionedRows& rows_;
  LoadedTable& table_;
  const SyncOutcomes& outcomes_;
  int64_t last_rival_ = no_version;  // The last other version for which the waiting one was looked at.
  uint64_t rows_replaced_ = 0;
};

}  // namespace distributary
