#include "engine/table/table_load.h"

#include <algorithm>
#include <utility>

#include "engine/stage/reject_line.h"

namespace distributary {

void TableLoad::clear() {
  versions_.note_replacing();
  writer_.clear(*batch_.table);
}

void TableLoad::apply(const std::shared_ptr<Changes>& changes) {
  const Change* unwritten = changes->list.data();
  for (Change& change : changes->list) {
    const bool is_row = change.layout != nullptr;
    report_.rows += is_row ? 1 : 0;
    // What an attempt that lost a race has decided to skip stays so.
    if (skipping_.skips(change) || change.action == Change::Action::skip) {
      change.action = Change::Action::skip;
      if (is_row) ++(change.is_outdated ? report_.outdated : report_.already_loaded);
      continue;
    }
    if (versions_.is_concerned(change)) [[unlikely]] {
      write(changes, {unwritten, &change});
      unwritten = is_row ? &change : &change + 1;
      const uint64_t withheld = versions_.withheld;
      versions_.act_on(change);
      if (versions_.withheld != withheld) skipping_.leave_gap(stretch_of(*changes, change), change.position);
    } else if (!is_row) {
      change.action = Change::Action::skip;
    }
    if (is_row && versions_.is_outdated(change)) [[unlikely]] {
      change.action = Change::Action::skip;
      change.is_outdated = true;
      ++report_.outdated;
    }
  }
  write(changes, {unwritten, changes->list.data() + changes->list.size()});
  changes_before_ += changes->list.size();
}

void TableLoad::write(const std::shared_ptr<Changes>& changes, std::span<const Change> rows) {
  if (rows.empty()) return;
  writer_.apply(*batch_.table, changes, rows);
  std::vector<Refusal> refusals = std::exchange(batch_.table->refusals, {});
  std::ranges::sort(refusals, {}, &Refusal::change);
  for (auto& [change, problem] : refusals) {
    const size_t stretch = stretch_of(*changes, *change);
    const std::string& file = *batch_.stretches[stretch].file;
    problem.place = change->has_origin ? file + ':' + std::to_string(change->origin().line) : file;
    // A rule that was added to a new table during the run finds rows whose text was not kept.
    if (!store_.goes_on_after_refusals || !change->has_origin) throw Error::data(std::move(problem));
    rejects += reject_line(file, change->origin().line, problem.cause, change->input_text());
    if (report_.refused++ == 0) report_.first_refusal = std::move(problem);
    skipping_.leave_gap(stretch, change->position);
    versions_.note_refusal();
  }
}

size_t TableLoad::stretch_of(const Changes& changes, const Change& change) const {
  const size_t index = changes_before_ + static_cast<size_t>(&change - changes.list.data());
  const auto next = std::ranges::upper_bound(batch_.stretches, index, {}, &TableBatch::Stretch::first);
  return static_cast<size_t>(next - batch_.stretches.begin()) - 1;
}

TableReport TableLoad::complete(bool input_has_ended) {
  LoadedTable& table = *batch_.table;
  if (batch_.definition) writer_.define(table, *batch_.definition);
  if (input_has_ended) versions_.finish(store_.activates_at_end);
  table.notes.facts.insert(batch_.facts.begin(), batch_.facts.end());
  report_.superseded = writer_.complete(table) + report_.outdated;
  skipping_.finish();
  report_.in_doubt = skipping_.skipped_in_doubt();
  report_.withheld = versions_.withheld;
  report_.unfinished = versions_.unfinished;
  return report_;
}

}  // namespace distributary
