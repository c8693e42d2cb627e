#include "engine/table/history/coverage.h"

#include <algorithm>
#include <utility>

namespace distributary {

Coverage::Coverage(std::vector<const KnownSegment*> segments) : segments_(std::move(segments)) {
  std::ranges::sort(segments_, {}, &Segment::from);
}

bool Coverage::has_doubt() const {
  return std::ranges::any_of(segments_, [](const Segment* segment) { return segment->has_unlisted_gaps(); });
}

void Coverage::move_to(uint64_t position) {
  if (position < steady_.begin) {
    started_ = 0;
    here_.clear();
  }
  for (; started_ < segments_.size() && segments_[started_]->from <= position; ++started_)
    here_.push_back(segments_[started_]);
  std::erase_if(here_, [&](const KnownSegment* segment) { return segment->to.bytes <= position; });
  std::ranges::sort(here_, {}, &KnownSegment::number);
  steady_ = {position, started_ < segments_.size() ? segments_[started_]->from : nowhere};
  for (const KnownSegment* segment : here_) steady_.end = std::min(steady_.end, segment->to.bytes);
}

// The first load that may have taken the line decides, as the later ones then skipped it.
Coverage::State Coverage::at(uint64_t position) {
  if (position < steady_.begin || position >= steady_.end) move_to(position);
  bool was_listed = false;
  for (const KnownSegment* segment : here_) {
    if (!segment->gaps.lists(position))
      return was_listed || position < segment->gaps.unlisted_from ? State::taken : State::in_doubt;
    was_listed = true;
  }
  return State::lacking;
}

bool Coverage::includes(const Segment& segment) {
  for (uint64_t position = segment.from; position < segment.to.bytes; position = steady_.end) {
    move_to(position);
    if (here_.empty()) return false;
    const uint64_t end = std::min(steady_.end, segment.to.bytes);
    for (const uint64_t gap : here_.front()->gaps.listed) {
      if (gap >= position && gap < end && at(gap) == State::lacking && !segment.gaps.lists(gap)) return false;
    }
  }
  return true;
}

}  // namespace distributary
