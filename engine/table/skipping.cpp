#include "engine/table/skipping.h"

#include <algorithm>
#include <iterator>
#include <unordered_map>
#include <utility>

namespace distributary {
namespace {

// Whether the run that has come as far as `own` is known not to have rejected that line.
bool has_passed(const Mark& own, uint64_t position) {
  return position < std::min(own.key.bytes, own.listed_to()) && !own.has_gap(position);
}

Mark without_closed_gaps(Mark earlier, const Mark& own) {
  const uint64_t listed_to = earlier.listed_to();
  if (std::erase_if(earlier.gaps, [&](uint64_t gap) { return has_passed(own, gap); }) == 0) return earlier;
  earlier.unlisted_from = listed_to;
  // What closed these may close unlisted ones too, and an upsert can find those by taking every record again.
  earlier.redo_from = std::min(earlier.redo_from, listed_to);
  return earlier;
}

// Up to the earlier mark its gaps stand: a line that was taken then is no gap, though this run rejects it.
Mark continuing(const Mark& earlier, const Mark& own) {
  Mark mark = own;
  mark.gaps = earlier.gaps;
  std::ranges::copy_if(own.gaps, std::back_inserter(mark.gaps),
                       [&](uint64_t gap) { return gap >= earlier.key.bytes && gap < own.key.bytes; });
  mark.unlisted_from = std::min(earlier.listed_to(), std::max(own.listed_to(), earlier.key.bytes));
  mark.redo_from = earlier.redo_from;
  return mark;
}

}  // namespace

Skipping::Skipping(TableBatch& batch, Progress& progress, bool reload)
    : batch_(batch),
      table_(*batch.table),
      loaded_(batch.stretches.size()),
      keys_(loaded_.size()),
      in_doubt_before_(table_.skipped_in_doubt) {
  // An input has two stretches when a BATCH's files lie between them, and its mark must wait for the second.
  std::unordered_map<const Reach*, size_t> last_stretch;
  for (size_t at = 0; at < batch.stretches.size(); ++at) last_stretch[batch.stretches[at].reach] = at;
  for (size_t at = 0; at < batch.stretches.size(); ++at) {
    const Reach* reach = batch.stretches[at].reach;
    if (reach == nullptr || reach->mark.key.bytes == 0) continue;
    const std::vector<Mark::Key> matches = progress.matches(*reach->track, table_.marks);
    Mark own = reach->mark;
    if (const auto refused = table_.refused_at.find(reach->track.get()); refused != table_.refused_at.end()) {
      for (const uint64_t position : refused->second) own.add_gap(position);
    }
    keys_[at] = matches;
    keys_[at].push_back(own.key);
    if (!reload && !matches.empty()) loaded_[at] = compare(matches, own);
    if (last_stretch[reach] == at) move_marks(matches, own);
  }
  if (!batch.definition) return;  // Only a run's last batch has one.
  for (const Mark::Key& key : table_.marks_redone) {
    if (table_.marks.contains(key)) store(table_.marks.at(key));
  }
}

Skipping::Loaded Skipping::compare(const std::vector<Mark::Key>& matches, const Mark& own) const {
  Loaded loaded{.furthest = table_.marks.at(matches.back()), .keys = matches};
  loaded.keys.push_back(own.key);
  for (const Mark::Key& key : matches) {
    if (!table_.own_marks.contains(key)) loaded.before_this_run_to = key.bytes;
  }
  const auto closed = std::ranges::find_if(loaded.furthest.gaps, [&](uint64_t gap) { return has_passed(own, gap); });
  if (closed != loaded.furthest.gaps.end()) loaded.first_closed_gap = *closed;
  loaded.furthest.redo_from = without_closed_gaps(loaded.furthest, own).redo_from;
  return loaded;
}

bool Skipping::skips(const Change& change) {
  while (stretch_ + 1 < loaded_.size() && batch_.stretches[stretch_ + 1].first <= index_) ++stretch_;
  ++index_;
  const Loaded& loaded = loaded_[stretch_];
  const Mark& mark = loaded.furthest;
  if (change.position >= mark.key.bytes) return false;
  if (change.position >= mark.redo_from) table_.has_filled_gap = true;
  if (change.layout == nullptr) {
    // It would retire the old rows of records that the table may still lack.
    if (table_.skipped_in_doubt != 0) return true;
    return !table_.has_filled_gap && !mark.has_gap(change.position) && change.position < loaded.first_closed_gap;
  }
  if (mark.has_gap(change.position)) {
    fill_gap(loaded, change.position);
    return false;
  }
  // The last record of a key must win, also over one that came late or from an earlier copy of this text.
  const std::optional<std::vector<std::string>>& key = change.layout->table->key;
  if (key && !key->empty() && (table_.has_filled_gap || change.position >= loaded.before_this_run_to)) return false;
  if (change.position >= mark.listed_to()) ++table_.skipped_in_doubt;
  return true;
}

void Skipping::fill_gap(const Loaded& loaded, uint64_t position) {
  table_.has_filled_gap = true;
  for (const Mark::Key& key : loaded.keys) {
    if (position >= key.bytes || !table_.marks.contains(key)) continue;
    Mark mark = table_.marks.at(key);
    mark.unlisted_from = mark.listed_to();
    std::erase(mark.gaps, position);
    mark.redo_from = std::min(mark.redo_from, position);
    store(std::move(mark));
  }
}

void Skipping::leave_gap(size_t stretch, uint64_t position) {
  const Reach* reach = batch_.stretches[stretch].reach;
  if (reach == nullptr) return;
  table_.refused_at[reach->track.get()].insert(position);
  for (const Mark::Key& key : keys_[stretch]) {
    if (position >= key.bytes || !table_.marks.contains(key)) continue;
    Mark mark = table_.marks.at(key);
    mark.add_gap(position);
    store(std::move(mark));
  }
}

void Skipping::move_marks(const std::vector<Mark::Key>& matches, const Mark& own) {
  const uint64_t loaded_to = matches.empty() ? 0 : matches.back().bytes;
  Mark earlier;
  for (const Mark::Key& key : matches) {
    earlier = without_closed_gaps(table_.marks.at(key), own);
    if (!earlier.complete && loaded_to <= own.key.bytes) {
      drop(key);
    } else {
      store(earlier);
    }
  }
  if (loaded_to < own.key.bytes) table_.own_marks.insert(own.key);
  if (loaded_to <= own.key.bytes && !table_.marks.contains(own.key)) store(continuing(earlier, own));
}

void Skipping::store(Mark mark) {
  if (mark.redo_from != Mark::nowhere) table_.marks_redone.insert(mark.key);
  if (batch_.definition) mark.redo_from = Mark::nowhere;
  if (const auto stored = table_.marks.find(mark.key); stored != table_.marks.end()) {
    const Mark& old = stored->second;
    if (old.gaps == mark.gaps && old.listed_to() == mark.listed_to() && old.redo_from == mark.redo_from) return;
    drop(mark.key);
  }
  table_.marks.emplace(mark.key, mark);
  table_.marks_added.push_back(std::move(mark));
}

void Skipping::drop(const Mark::Key& key) {
  Mark mark = std::move(table_.marks.extract(key).mapped());
  if (std::erase_if(table_.marks_added, [&](const Mark& added) { return added.key == key; }) == 0)
    table_.marks_dropped.push_back(std::move(mark));
}

}  // namespace distributary
