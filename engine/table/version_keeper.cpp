#include "engine/table/version_keeper.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "engine/json/strings.h"

namespace distributary {
namespace {

uint64_t rows_of(const RowCounts& counts, int64_t version, bool adopts) {
  uint64_t rows = 0;
  for (const auto& [own, count] : counts) rows += own == version || (adopts && own == no_version) ? count : 0;
  return rows;
}

std::set<int64_t> retired_by(int64_t version, bool adopts, const RowCounts& counts) {
  std::set<int64_t> retired;
  for (const auto& [own, count] : counts) {
    if (own == no_version ? !adopts : is_older(own, version)) retired.insert(own);
  }
  return retired;
}

}  // namespace

// The SDK's records have their version, so one without it from a later run is of an incremental sync.
bool VersionKeeper::joins_waiting_version(const Change& row) const {
  if (row.version != no_version || !versions_ || !versions_->waiting || versions_->waiting->adopts) return false;
  return table_.sync.version == versions_->waiting->version || !may_be_from_sdk(versions_->waiting->version);
}

bool VersionKeeper::is_concerned(const Change& change) const {
  if (change.layout != nullptr) return versions_ ? joins_waiting_version(change) : change.version != no_version;
  if (!versions_) return true;
  if (versions_->active && is_older(change.version, *versions_->active)) return false;
  const bool is_known = versions_->active == change.version || table_.sync.version == change.version;
  return change.action != Change::Action::announce || !is_known;
}

void VersionKeeper::act_on(const Change& change) {
  if (!versions_) {
    // A table that has versions but no notes has no row older than its active one.
    RowCounts counts = writer_.count_rows(table_);
    counts.erase(no_version);
    versions_.emplace();
    if (!counts.empty()) versions_->active = std::ranges::min(counts | std::views::keys, is_older);
    if (!is_concerned(change)) return;
  }
  if (change.layout != nullptr) {
    // The old rows of no version must stay apart from the new.
    if (writer_.count_rows(table_).contains(no_version)) writer_.retire(table_, {}, versions_->waiting->version - 1);
    versions_->waiting->adopts = true;
    return;
  }
  if (change.action == Change::Action::announce) return announce(change);
  const RowCounts counts = writer_.count_rows(table_);
  const std::optional<WaitingVersion>& waiting = versions_->waiting;
  const bool is_waiting = waiting && waiting->version == change.version;
  const bool adopts = change.adopts || (is_waiting && waiting->adopts);
  // The SDK closes no sync, so there it is a child stream's, cut off from its SCHEMA.
  if (change.action == Change::Action::mention &&
      (rows_of(counts, change.version, is_waiting && adopts) == 0 || (is_waiting && may_be_from_sdk(change.version)))) {
    if (versions_->active != change.version) announce(change);
  } else if (table_.sync.has_refused || (is_waiting && waiting->has_lost && table_.sync.version != change.version)) {
    ++withheld;
  } else {
    activate(change.version, adopts, counts);
  }
}

void VersionKeeper::announce(const Change& change) {
  table_.sync.version = change.version;
  std::optional<WaitingVersion>& waiting = versions_->waiting;
  if (waiting && waiting->version == change.version) return;

  RowCounts counts = writer_.count_rows(table_);
  if (const SyncOutcome* outcome = waiting ? outcome_of(*waiting) : nullptr; outcome && settle(*outcome, counts))
    counts = writer_.count_rows(table_);
  uint64_t rows = 0;
  // Without a key, the version's own rows have replaced none.
  for (const auto& [version, count] : counts) rows += version != change.version || change.is_keyed ? count : 0;
  if (waiting) {
    // What a failed sync has added is no measure of the source.
    rows = std::min(rows, waiting->rows_before);
    if (waiting->adopts && counts.contains(no_version)) writer_.retire(table_, {}, waiting->version);
  }
  waiting = {change.version, rows, change.adopts};
  table_.sync.has_refused = false;
}

const SyncOutcome* VersionKeeper::outcome_of(const WaitingVersion& waiting) const {
  auto outcome = outcomes_.find({table_.lineage.source, waiting.version});
  if (outcome == outcomes_.end() && waiting.adopts) outcome = outcomes_.find({table_.lineage.source, no_version});
  return outcome != outcomes_.end() ? &outcome->second : nullptr;
}

bool VersionKeeper::settle(const SyncOutcome& outcome, const RowCounts& counts) {
  WaitingVersion& waiting = *versions_->waiting;
  // A run that has the sync from its start has also been given the records that an earlier one rejected.
  waiting.has_lost = outcome.has_lost || table_.sync.has_refused || (waiting.has_lost && !outcome.was_announced);
  const uint64_t rows = rows_of(counts, waiting.version, waiting.adopts);
  const bool is_periodic = outcome.may_be_periodic && rows != 0 && rows % records_between_states == 0;
  const bool has_finished = (outcome.has_finished && !is_periodic) || 10 * rows >= 9 * waiting.rows_before ||
                            retired_by(waiting.version, waiting.adopts, counts).empty();
  if (waiting.has_lost) ++withheld;
  if (waiting.has_lost || !has_finished) return false;
  activate(waiting.version, waiting.adopts, counts);
  return true;
}

void VersionKeeper::activate(int64_t version, bool adopts, const RowCounts& counts) {
  const std::set<int64_t> retired = retired_by(version, adopts, counts);
  const int64_t adopting = adopts && counts.contains(no_version) ? version : no_version;
  if (!retired.empty() || adopting != no_version) writer_.retire(table_, retired, adopting);
  versions_->active = version;
  if (versions_->waiting && !is_older(version, versions_->waiting->version)) versions_->waiting.reset();
}

void VersionKeeper::note_refusal() {
  table_.sync.has_refused = true;
  if (versions_ && versions_->waiting) versions_->waiting->has_lost = true;
}

void VersionKeeper::finish(bool is_sign) {
  const SyncOutcome* found = versions_ && versions_->waiting ? outcome_of(*versions_->waiting) : nullptr;
  if (found == nullptr) return;
  SyncOutcome outcome = *found;
  if (is_sign) {
    outcome.has_finished = true;
    outcome.may_be_periodic = false;
  }
  const RowCounts counts = writer_.count_rows(table_);
  if (settle(outcome, counts) || versions_->waiting->has_lost || !outcome.has_messages) return;
  const WaitingVersion& waiting = *versions_->waiting;
  unfinished = {
      fmt::format(
          "the input ends within version {} of stream {}: no STATE shows that its sync has finished, and it has "
          "{} rows where the table had {}; so the new rows are stored and the old ones stay",
          waiting.version, quote(table_.lineage.stream), rows_of(counts, waiting.version, waiting.adopts),
          waiting.rows_before),
      "run the tap again, or load the rest of its output; if the input is complete, set output.activate: at_end"};
}

}  // namespace distributary
