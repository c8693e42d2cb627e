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

WaitingVersion* VersionKeeper::waiting() const {
  std::optional<TableNotes::Versions>& versions = table_.notes.versions;
  return versions && versions->waiting ? &*versions->waiting : nullptr;
}

TableNotes::Versions& VersionKeeper::versions() {
  std::optional<TableNotes::Versions>& versions = table_.notes.versions;
  if (versions) return *versions;
  // Such a table has no row older than its active version.
  RowCounts counts = rows_.count_rows(table_);
  counts.erase(no_version);
  TableNotes::Versions& found = versions.emplace();
  if (!counts.empty()) found.active = std::ranges::min(counts | std::views::keys, is_older);
  return found;
}

// The SDK's records have their version, so one without it from a later run is of an incremental sync.
bool VersionKeeper::joins_waiting_version(const Change& row) const {
  const WaitingVersion* sync = waiting();
  if (row.version != no_version || sync == nullptr || sync->adopts) return false;
  return table_.sync.version == sync->version || !may_be_from_sdk(sync->version);
}

// A message of any other version ends the wait, as the end of the input does.
bool VersionKeeper::may_end_waiting(const Change& change) const {
  const WaitingVersion* sync = waiting();
  return sync != nullptr && change.version != no_version && change.version != sync->version &&
         change.version != last_rival_ && outcome_of(*sync) != nullptr;
}

void VersionKeeper::note_replacing() {
  const auto may_be_unfinished = [](const auto& sync) {
    return sync.second.was_announced && !sync.second.has_finished;
  };
  const std::string& source = table_.lineage.source;
  if (std::any_of(outcomes_.lower_bound({source, no_version}), outcomes_.upper_bound({source, INT64_MAX}),
                  may_be_unfinished)) {
    for (const auto& [version, count] : rows_.count_rows(table_)) rows_replaced_ += count;
  }
  table_.notes.versions.reset();
}

bool VersionKeeper::is_concerned(const Change& change) const {
  if (!table_.notes.versions) return change.layout == nullptr || change.version != no_version;
  if (may_end_waiting(change)) return true;
  if (change.layout != nullptr) return joins_waiting_version(change);
  if (is_older(change.version, active())) return false;
  const bool is_known = active() == change.version || table_.sync.version == change.version;
  return change.action != Change::Action::announce || !is_known;
}

void VersionKeeper::act_on(const Change& change) {
  versions();
  if (may_end_waiting(change)) {
    last_rival_ = change.version;
    settle(*waiting(), *outcome_of(*waiting()), rows_.count_rows(table_));
  }
  if (!is_concerned(change)) return;
  WaitingVersion* sync = waiting();
  if (change.layout != nullptr) {
    // The old rows of no version must stay apart from the new.
    if (rows_.count_rows(table_).contains(no_version)) rows_.retire(table_, {}, sync->version - 1);
    sync->adopts = true;
    return;
  }
  if (change.action == Change::Action::announce) return announce(change);
  const RowCounts counts = rows_.count_rows(table_);
  const bool is_waiting = sync != nullptr && sync->version == change.version;
  const bool adopts = change.adopts || (is_waiting && sync->adopts);
  // The SDK closes no sync, so there it is a child stream's, cut off from its SCHEMA.
  if (change.action == Change::Action::mention &&
      (rows_of(counts, change.version, is_waiting && adopts) == 0 || (is_waiting && may_be_from_sdk(change.version)))) {
    if (active() != change.version) announce(change);
  } else if (table_.sync.has_refused || (is_waiting && sync->has_lost && table_.sync.version != change.version)) {
    ++withheld;
  } else {
    activate(change.version, adopts, counts);
  }
}

void VersionKeeper::announce(const Change& change) {
  table_.sync.version = change.version;
  const WaitingVersion* earlier = waiting();
  if (earlier != nullptr && earlier->version == change.version) return;

  const RowCounts counts = rows_.count_rows(table_);
  uint64_t rows = 0;
  // Without a key, the version's own rows have replaced none.
  for (const auto& [version, count] : counts) rows += version != change.version || change.is_keyed ? count : 0;
  if (earlier != nullptr) {
    // What a failed sync has added is no measure of the source.
    rows = std::min(rows, earlier->rows_before);
    if (earlier->adopts && counts.contains(no_version)) rows_.retire(table_, {}, earlier->version);
  }
  versions().waiting = {change.version, std::max(rows, rows_replaced_), change.adopts};
  last_rival_ = no_version;
  table_.sync.has_refused = false;
}

const SyncOutcome* VersionKeeper::outcome_of(const WaitingVersion& sync) const {
  auto outcome = outcomes_.find({table_.lineage.source, sync.version});
  if (outcome == outcomes_.end() && sync.adopts) outcome = outcomes_.find({table_.lineage.source, no_version});
  return outcome != outcomes_.end() ? &outcome->second : nullptr;
}

bool VersionKeeper::settle(WaitingVersion& sync, const SyncOutcome& outcome, const RowCounts& counts) {
  // A run that has the sync from its start has also been given the records that an earlier one rejected.
  sync.has_lost = outcome.has_lost || table_.sync.has_refused || (sync.has_lost && !outcome.was_announced);
  const uint64_t rows = rows_of(counts, sync.version, sync.adopts);
  const bool is_periodic = outcome.may_be_periodic && rows != 0 && rows % records_between_states == 0;
  const bool has_finished = (outcome.has_finished && !is_periodic) || 10 * rows >= 9 * sync.rows_before ||
                            (rows_replaced_ == 0 && retired_by(sync.version, sync.adopts, counts).empty());
  if (sync.has_lost) ++withheld;
  if (sync.has_lost || !has_finished) return false;
  activate(sync.version, sync.adopts, counts);
  return true;
}

void VersionKeeper::activate(int64_t version, bool adopts, const RowCounts& counts) {
  const std::set<int64_t> retired = retired_by(version, adopts, counts);
  const int64_t adopting = adopts && counts.contains(no_version) ? version : no_version;
  if (!retired.empty() || adopting != no_version) rows_.retire(table_, retired, adopting);
  versions().active = version;
  if (waiting() != nullptr && !is_older(version, waiting()->version)) versions().waiting.reset();
}

void VersionKeeper::note_refusal() {
  table_.sync.has_refused = true;
  if (WaitingVersion* sync = waiting()) sync->has_lost = true;
}

void VersionKeeper::finish(bool is_sign) {
  WaitingVersion* sync = waiting();
  const SyncOutcome* found = sync != nullptr ? outcome_of(*sync) : nullptr;
  if (found == nullptr) return;
  SyncOutcome outcome = *found;
  if (is_sign) {
    outcome.has_finished = true;
    outcome.may_be_periodic = false;
  }
  const RowCounts counts = rows_.count_rows(table_);
  if (settle(*sync, outcome, counts) || sync->has_lost || !outcome.has_messages) return;
  Problem problem{
      fmt::format(
          "the input ends within version {} of stream {}: no STATE shows that its sync has finished, and it has "
          "{} rows where the table had {}; so no old row is retired",
          sync->version, quote(table_.lineage.stream), rows_of(counts, sync->version, sync->adopts), sync->rows_before),
      "run the tap again, or load the rest of its output; if the input is complete, set output.activate: at_end"};
  // The old rows are only kept if this transaction is not committed.
  if (rows_replaced_ != 0) throw Error::data(std::move(problem));
  unfinished = std::move(problem);
}

}  // namespace distributary
