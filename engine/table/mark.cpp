#include "engine/table/mark.h"

#include <algorithm>
#include <optional>

#include "engine/base/time_text.h"

namespace distributary {

void Mark::add_gap(uint64_t position) {
  if (has_gap(position)) return;
  gaps.insert(std::ranges::upper_bound(gaps, position), position);
  gaps.resize(std::min(gaps.size(), most_gaps));
}

bool Mark::has_gap(uint64_t position) const { return std::ranges::binary_search(gaps, position); }

uint64_t Mark::listed_to() const {
  return std::min(unlisted_from, gaps.size() < most_gaps ? nowhere : gaps.back() + 1);
}

std::string Mark::gaps_as_text() const {
  std::string text;
  for (const uint64_t gap : gaps) text += (text.empty() ? "" : ",") + std::to_string(gap);
  if (unlisted_from != nowhere) text += '+' + std::to_string(unlisted_from);
  if (redo_from != nowhere) text += '!' + std::to_string(redo_from);
  return text;
}

void Mark::read_gaps(std::string_view text) {
  for (; const std::optional<int64_t> gap = take_number(text, any_length); take(text, ','))
    gaps.push_back(static_cast<uint64_t>(*gap));
  if (take(text, '+')) unlisted_from = static_cast<uint64_t>(take_number(text, any_length).value_or(0));
  if (take(text, '!')) redo_from = static_cast<uint64_t>(take_number(text, any_length).value_or(0));
}

}  // namespace distributary
