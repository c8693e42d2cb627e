#include "engine/table/skipping.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace distributary {

Skipping::Skipping(TableBatch& batch, Progress& progress, bool reload)
    : batch_(batch), table_(*batch.table), loaded_(batch.stretches.size()) {
  // An input has two stretches when a BATCH's files lie between them, and its mark must wait for the second.
  std::unordered_map<const Reach*, size_t> last_stretch;
  for (size_t at = 0; at < batch.stretches.size(); ++at) last_stretch[batch.stretches[at].reach] = at;
  for (size_t at = 0; at < batch.stretches.size(); ++at) {
    const Reach* reach = batch.stretches[at].reach;
    if (reach == nullptr || reach->mark.key.bytes == 0) continue;
    const std::vector<Mark::Key> matches = progress.matches(*reach->track, table_.marks);
    for (const Mark::Key& key : reload ? std::vector<Mark::Key>() : matches)
      loaded_[at] = {key.bytes, table_.own_marks.contains(key) ? loaded_[at].before_this_run_to : key.bytes,
                     table_.marks.at(key).gaps};
    if (last_stretch[reach] == at) move_marks(matches, reach->mark);
  }
}

bool Skipping::skips(const Change& change) {
  while (stretch_ + 1 < loaded_.size() && batch_.stretches[stretch_ + 1].first <= index_) ++stretch_;
  ++index_;
  const Loaded& loaded = loaded_[stretch_];
  if (change.position >= loaded.to) return false;
  // A version after a rejected record was withheld.
  if (change.layout == nullptr) return loaded.gaps.empty() || change.position < loaded.gaps.front();
  const std::optional<std::vector<std::string>>& key = change.layout->table->key;
  const bool is_keyed = key && !key->empty();
  if (std::ranges::binary_search(loaded.gaps, change.position)) {
    table_.has_filled_gap = true;
    return false;
  }
  // The last record of a key must win, also over one that came late or from an earlier copy of this text.
  return !is_keyed || (change.position < loaded.before_this_run_to && !table_.has_filled_gap);
}

void Skipping::move_marks(const std::vector<Mark::Key>& matches, Mark own) {
  const auto is_gap = [](const Mark& mark, uint64_t position) {
    return std::ranges::binary_search(mark.gaps, position);
  };
  const uint64_t loaded_to = matches.empty() ? 0 : matches.back().bytes;
  const bool is_own = !std::ranges::any_of(matches, [&](const Mark::Key& key) { return key.bytes >= own.key.bytes; });
  // A line that an earlier run took is no gap, though this one rejects it.
  std::erase_if(own.gaps, [&](uint64_t gap) {
    return gap >= own.key.bytes || (gap < loaded_to && !is_gap(table_.marks.at(matches.back()), gap));
  });
  for (const Mark::Key& key : matches) {
    Mark earlier = table_.marks.at(key);
    if (!earlier.complete && loaded_to <= own.key.bytes) {
      drop(key);
    } else if (std::erase_if(earlier.gaps, [&](uint64_t gap) { return gap < own.key.bytes && !is_gap(own, gap); }) !=
               0) {
      drop(key);
      add(std::move(earlier));
    }
  }
  if (is_own) table_.own_marks.insert(own.key);
  if (loaded_to <= own.key.bytes && !table_.marks.contains(own.key)) add(std::move(own));
}

void Skipping::drop(const Mark::Key& key) {
  Mark mark = std::move(table_.marks.extract(key).mapped());
  if (std::erase_if(table_.marks_added, [&](const Mark& added) { return added.key == key; }) == 0)
    table_.marks_dropped.push_back(std::move(mark));
}

void Skipping::add(Mark mark) {
  table_.marks.emplace(mark.key, mark);
  table_.marks_added.push_back(std::move(mark));
}

}  // namespace distributary
