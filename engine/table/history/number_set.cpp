#include "engine/table/history/number_set.h"

#include <algorithm>
#include <iterator>

#include "engine/base/time_text.h"

namespace distributary {

NumberSet NumberSet::of(std::vector<uint32_t> numbers) {
  std::ranges::sort(numbers);
  NumberSet set;
  for (const uint32_t number : numbers) set.append({number, number});
  return set;
}

std::optional<NumberSet> NumberSet::parse(std::string_view text) {
  constexpr size_t most_digits = 9;
  NumberSet set;
  for (; const std::optional<int64_t> first = take_number(text, most_digits); take(text, ',')) {
    const int64_t last = take(text, '-') ? take_number(text, most_digits).value_or(0) : *first;
    set.spans_.push_back({static_cast<uint32_t>(*first), static_cast<uint32_t>(last)});
  }
  return text.empty() && set.is_valid_below(UINT32_MAX) ? std::optional(set) : std::nullopt;
}

std::string NumberSet::text() const {
  std::string text;
  for (const auto [first, last] : spans_) {
    text += (text.empty() ? "" : ",") + std::to_string(first);
    if (last != first) text += '-' + std::to_string(last);
  }
  return text;
}

void NumberSet::append(Span span) {
  if (!spans_.empty() && span.first <= uint64_t{spans_.back().last} + 1) {
    spans_.back().last = std::max(spans_.back().last, span.last);
  } else {
    spans_.push_back(span);
  }
}

NumberSet NumberSet::with(const NumberSet& other) const {
  std::vector<Span> merged;
  std::ranges::merge(spans_, other.spans_, std::back_inserter(merged), {}, &Span::first, &Span::first);
  NumberSet both;
  for (const Span& span : merged) both.append(span);
  return both;
}

NumberSet NumberSet::without(const NumberSet& other) const {
  NumberSet rest;
  for (const Span& span : spans_) {
    uint64_t next = span.first;
    for (auto hole = std::ranges::lower_bound(other.spans_, span.first, {}, &Span::last);
         hole != other.spans_.end() && hole->first <= span.last; ++hole) {
      if (hole->first > next) rest.append({static_cast<uint32_t>(next), hole->first - 1});
      next = uint64_t{hole->last} + 1;
    }
    if (next <= span.last) rest.append({static_cast<uint32_t>(next), span.last});
  }
  return rest;
}

std::optional<uint32_t> NumberSet::first_from(uint32_t number) const {
  const auto span = std::ranges::lower_bound(spans_, number, {}, &Span::last);
  return span == spans_.end() ? std::nullopt : std::optional(std::max(span->first, number));
}

std::optional<uint32_t> NumberSet::last_up_to(uint32_t number) const {
  const auto after = std::ranges::upper_bound(spans_, number, {}, &Span::first);
  return after == spans_.begin() ? std::nullopt : std::optional(std::min(std::prev(after)->last, number));
}

bool NumberSet::is_valid_below(uint64_t end) const {
  uint64_t next = 0;
  for (const auto [first, last] : spans_) {
    if (first < next || last < first || last >= end) return false;
    next = uint64_t{last} + 2;
  }
  return true;
}

}  // namespace distributary
