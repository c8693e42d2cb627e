#include "engine/table/skipping.h"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <utility>

#include "engine/base/present.h"
#include "engine/table/history/recorder.h"

namespace distributary {

Skipping::Skipping(const SkippingRules& rules, const RecordedSegments& segments, const TableBatch& batch)
    : rules_(rules), batch_(batch), table_(*batch.table), in_doubt_before_(table_.run.skipped_in_doubt) {
  static const RecordedSegment unread;  // The run failed at its first message.
  for (const TableBatch::Stretch& stretch : batch.stretches) {
    const auto recorded = segments.find(stretch.segment);
    segments_.push_back(stretch.segment == 0 ? nullptr : recorded != segments.end() ? &recorded->second : &unread);
  }
  const bool is_cleared = rules.load.replaces && table_.is_declared;
  table_.next_mark = is_cleared ? std::optional(TableMark()) : std::nullopt;
  const auto has_input = [](const RecordedSegment* segment) { return segment != nullptr && segment->input; };
  if (std::ranges::none_of(segments_, has_input) && table_.run.unstored.empty()) return;
  const std::unique_lock lock = rules.history.lock();
  holdings_.emplace(rules.history.holdings_of(table_.lineage.stream, is_cleared ? StoredMarks() : table_.marks));
}

bool Skipping::has_had_batch() const {
  return std::ranges::any_of(segments_, [&](const RecordedSegment* segment) {
    return segment != nullptr && segment->number && holdings_->mark().has(*segment->number);
  });
}

void Skipping::enter_stretch() {
  segment_ = segments_[next_stretch_ - 1];
  versions_.reset();
  if (segment_ == nullptr || !segment_->input || rules_.load.takes_all()) return;
  const std::unique_lock lock = rules_.history.lock();
  const KnownInput& input = rules_.history.known().inputs[*segment_->input];
  copied_to_ = input.copied_to;
  rows_ = present(holdings_).coverage(input, {segment_->from, segment_->to});
}

bool Skipping::skips(const Change& change) {
  const size_t stretch_before = next_stretch_;
  while (next_stretch_ < segments_.size() && batch_.stretches[next_stretch_].first <= index_) ++next_stretch_;
  if (next_stretch_ != stretch_before) [[unlikely]]
    enter_stretch();
  ++index_;
  has_rows_ = has_rows_ || change.layout != nullptr;
  if (segment_ == nullptr) return false;
  if (change.position >= segment_->to) return true;
  if (rules_.load.takes_all()) return false;
  if (change.position < copied_to_) return true;
  // In doubt, it would retire the old rows of records that the table may still lack.
  if (change.layout == nullptr)
    return !segment_->number || table_.run.skipped_in_doubt != 0 || has_had_version(change.position);

  const Coverage::State state = rows_.at(change.position);
  if (state == Coverage::State::lacking && change.position >= segment_->precedence.old_to) [[likely]]
    return false;
  const std::optional<std::vector<std::string>>& key = change.layout->table->key;
  const bool is_keyed = key && !key->empty();
  if (state == Coverage::State::in_doubt && !(is_keyed && segment_->follows_closed_gap)) {
    ++table_.run.skipped_in_doubt;
    return true;
  }
  if (state == Coverage::State::taken || !segment_->number) return true;
  if (is_keyed && !table_.run.has_forgotten) forget_later_text(change.position);
  return false;
}

// A version reaches only the tables that there are, and must not reach a later one when its text is read again.
bool Skipping::has_had_version(uint64_t position) {
  if (!versions_) {
    const std::unique_lock lock = rules_.history.lock();
    versions_ = present(holdings_).coverage(rules_.history.known().inputs[segment_->input.value_or(0)],
                                            {segment_->from, segment_->to}, rules_.load.stages);
  }
  return versions_->at(position) != Coverage::State::lacking;
}

// The last record of a key must win, also over an old one that comes late. The mark keeps that so if the run is killed.
void Skipping::forget_later_text(uint64_t position) {
  table_.run.has_forgotten = true;
  const RedoOrder& order = rules_.redo_order;
  const auto first = std::ranges::lower_bound(order, segment_->precedence.order, {}, &RedoOrder::value_type::first);
  const std::unique_lock lock = rules_.history.lock();
  std::vector<uint32_t> later;
  for (auto at = first; at != order.end(); ++at) {
    // A killed load's segment can span several earlier ones, which the table rightly has.
    const KnownSegment& other = rules_.history.known().segments[at->second];
    if (other.input != segment_->input || other.to.bytes > position) later.push_back(at->second);
  }
  present(holdings_).forget(NumberSet::of(std::move(later)));
  enter_stretch();
}

void Skipping::leave_gap(size_t stretch, uint64_t position) {
  if (const RecordedSegment* segment = segments_[stretch]; segment != nullptr && segment->number)
    own_gaps_[*segment->number].insert(position);
}

void Skipping::finish() {
  if (!holdings_) return;
  const std::unique_lock lock = rules_.history.lock();
  std::vector<uint32_t>& unstored = table_.run.unstored;
  std::erase_if(unstored, [&](uint32_t number) { return table_.marks.mark.has(number); });
  std::vector<uint32_t> added = unstored;
  for (const RecordedSegment* segment : segments_) {
    if (segment == nullptr || !segment->number) continue;
    const auto gaps = own_gaps_.find(*segment->number);
    added.push_back(gaps == own_gaps_.end() ? *segment->number : substitute_for(gaps->first, gaps->second));
  }
  if (added.empty()) return;
  if (!has_rows_) unstored = added;
  holdings_->add(NumberSet::of(added));
  fill_in(added);
  if (table_.next_mark || holdings_->mark() != table_.marks.mark) table_.next_mark = holdings_->mark();
}

uint32_t Skipping::substitute_for(uint32_t number, const std::set<uint64_t>& gaps) {
  const History& known = rules_.history.known();
  const KnownSegment& original = known.segments[number];
  Segment substitute{.input = original.input, .from = original.from, .to = original.to, .is_substitute = true};
  substitute.tables = NumberSet::of({known.table_of(table_.lineage.stream).value_or(0)});
  std::ranges::set_union(original.gaps.listed, gaps, std::back_inserter(substitute.gaps.listed));
  substitute.gaps.unlisted_from = original.gaps.unlisted_from;
  rules_.history.append([&]() -> std::optional<HistoryEntry> {
    if (same_segment(known, substitute, original.stages)) return std::nullopt;
    return HistoryEntry{.load = original.load, .stages = original.stages, .segments = {substitute}};
  });
  return same_segment(known, substitute, original.stages).value_or(number);
}

// A killed load leaves segments that the table never got. Once it has their rows, they need not lengthen its mark.
void Skipping::fill_in(const std::vector<uint32_t>& added) {
  const History& known = rules_.history.known();
  std::vector<uint32_t> needless;
  for (const uint32_t number : present(holdings_).mark().missing.empty() ? std::vector<uint32_t>() : added) {
    const KnownInput& input = known.inputs[known.segments[number].input];
    for (const uint32_t near : input.segments_in(known.segments[number].range())) {
      const KnownSegment& other = known.segments[near];
      if (present(holdings_).mark().missing.contains(near) && !other.has_unlisted_gaps() &&
          present(holdings_).coverage(input, other.range()).includes(other))
        needless.push_back(near);
    }
  }
  present(holdings_).add(NumberSet::of(std::move(needless)));
}

}  // namespace distributary
