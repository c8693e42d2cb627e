#include "engine/table/history/holdings.h"

#include <algorithm>
#include <utility>

namespace distributary {
namespace {

uint16_t check_of(const History& history, uint32_t count) {
  return count == 0 ? 0 : static_cast<uint16_t>(history.segments[count - 1].load);
}

NumberSet numbers_between(uint64_t first, uint64_t end) {
  NumberSet numbers;
  if (first < end) numbers.append({static_cast<uint32_t>(first), static_cast<uint32_t>(end - 1)});
  return numbers;
}

}  // namespace

Holdings::Holdings(const History& history, const std::string& stream, TableMark mark)
    : history_(history), table_(history.table_of(stream)), mark_(std::move(mark)) {}

bool Holdings::fits(const History& history, const TableMark& mark) {
  return mark == TableMark() || (mark.history == history.id && mark.count <= history.segments.size() &&
                                 mark.check == check_of(history, mark.count));
}

NumberSet Holdings::owed() const {
  if (!table_) return {};
  return history_.tables[*table_].fed_by.without(numbers_between(0, mark_.count).without(mark_.missing));
}

// A table that had some rows from a load of an input has had all that the load read of it, wherever its commits fell.
bool Holdings::had_part_of(const KnownInput& input, uint64_t load) {
  const auto [loads, is_new] = loads_had_.try_emplace(input.input);
  for (const uint32_t number : is_new ? input.segments_in(InputFiles::whole) : std::vector<uint32_t>()) {
    if (has(history_.segments[number])) loads->second.insert(history_.segments[number].load);
  }
  return loads->second.contains(load);
}

Coverage Holdings::coverage(const KnownInput& input, Range range, std::optional<uint64_t> stages) {
  std::vector<const KnownSegment*> counted;
  for (const uint32_t number : input.inherited) {
    if (has(history_.segments[number])) counted.push_back(&history_.segments[number]);
  }
  for (const uint32_t number : input.segments_in(range)) {
    const KnownSegment& segment = history_.segments[number];
    if (segment.to.bytes <= range.begin || segment.from >= range.end) continue;
    if (segment.is_substitute && !feeds(segment)) continue;
    if (feeds(segment) ? mark_.has(number) : segment.stages == stages || had_part_of(input, segment.load))
      counted.push_back(&segment);
  }
  return Coverage(std::move(counted));
}

void Holdings::add(const NumberSet& segments) {
  if (segments.empty()) return;
  const uint32_t count = std::max(mark_.count, segments.spans().back().last + 1);
  set_missing(mark_.missing.with(numbers_between(mark_.count, count)).without(segments));
  mark_.history = history_.id;
  mark_.count = count;
  mark_.check = check_of(history_, count);
}

void Holdings::forget(const NumberSet& segments) {
  set_missing(mark_.missing.with(segments.without(numbers_between(mark_.count, UINT32_MAX))));
}

// A segment that does not feed the table may count as missing or not, whichever keeps the mark short.
void Holdings::set_missing(const NumberSet& segments) {
  loads_had_.clear();
  mark_.missing = {};
  if (!table_) return;
  const NumberSet& fed_by = history_.tables[*table_].fed_by;
  for (const NumberSet::Span& span : segments.spans()) {
    const std::optional<uint32_t> first = fed_by.first_from(span.first);
    if (!first || *first > span.last) continue;
    const uint32_t after = mark_.missing.empty() ? *first : mark_.missing.spans().back().last + 1;
    mark_.missing.append(
        {fed_by.first_from(after) == first ? after : *first, fed_by.last_up_to(span.last).value_or(0)});
  }
}

}  // namespace distributary
