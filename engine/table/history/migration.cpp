#include "engine/table/history/migration.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "engine/base/time_text.h"
#include "engine/table/history/file_text.h"
#include "engine/table/history/holdings.h"
#include "engine/table/store.h"

namespace distributary {
namespace {

constexpr uint64_t old_head_bytes = uint64_t{1} << 20;  // A mark at least this far has the hash of this many too.

// Its gaps read `17,204`; `17,204+205` with unlisted ones; or `204!17` if keyed rows are to be done again from 17 on.
Segment segment_for(const OldMark& mark, bool has_key) {
  Segment segment;
  segment.to.bytes = mark.bytes;
  std::string_view text = mark.gaps;
  const auto take_position = [&] { return static_cast<uint64_t>(take_number(text, any_length).value_or(0)); };
  for (; !text.empty() && is_ascii_digit(text[0]); take(text, ',')) segment.gaps.listed.push_back(take_position());
  if (take(text, '+')) segment.gaps.unlisted_from = take_position();
  if (segment.gaps.listed.size() >= Gaps::most_listed)
    segment.gaps.unlisted_from = std::min(segment.gaps.unlisted_from, segment.gaps.listed.back() + 1);
  if (take(text, '!') && has_key) segment.to.bytes = std::clamp<uint64_t>(take_position(), 1, mark.bytes);
  return segment;
}

// A reload on Spark left one that stood for the run itself.
bool is_of_an_input(const OldMark& mark) { return mark.bytes > 1 || !mark.load_id.starts_with("spread-"); }

}  // namespace

HistoryEntry import_old_marks(TableStore& store) {
  HistoryEntry entry;
  // The furthest first, as its gaps are the ones that count.
  std::map<std::pair<OldMark, bool>, NumberSet, std::greater<>> tables_by_mark;
  for (const MarkedTable& known : store.look_up(store.streams_with_old_marks())) {
    if (known.marks.old.empty()) continue;
    const auto number = static_cast<uint32_t>(entry.tables.size());
    const TablePtr table = store.find(known.lineage.stream);
    const bool has_key = table && !table->unique_keys.empty();
    entry.tables.push_back({known.lineage.stream, has_key});
    for (const OldMark& mark : known.marks.old) {
      if (is_of_an_input(mark)) tables_by_mark[{mark, has_key}].append({number, number});
    }
  }
  for (const auto& [key, tables] : tables_by_mark) {
    entry.old_marks.push_back(key.first);
    entry.segments.emplace_back(segment_for(key.first, key.second)).tables = tables;
  }
  return entry;
}

std::optional<TableMark> migrated_mark(const History& history, const std::string& stream,
                                       const std::vector<OldMark>& old) {
  const uint32_t table = history.table_of(stream).value_or(UINT32_MAX);
  std::vector<uint32_t> segments;
  for (const OldMark& mark : old) {
    if (!is_of_an_input(mark)) continue;
    const auto same = std::ranges::equal_range(history.old_marks, mark, std::greater());
    auto number = static_cast<uint32_t>(same.begin() - history.old_marks.begin());
    const size_t end = number + same.size();
    while (number < end && !history.segments[number].tables.contains(table)) ++number;
    if (number == end) return std::nullopt;
    segments.push_back(number);
  }
  Holdings holdings(history, stream, {});
  holdings.add(NumberSet::of(std::move(segments)));
  return holdings.mark();
}

Inheritance::Inheritance(const History& history) : history_(history) {
  for (uint32_t number = 0; number < history.old_marks.size(); ++number) {
    const OldMark& mark = history.old_marks[number];
    if (!mark.load_id.empty()) continue;
    by_bytes_and_hash_[mark.bytes].emplace(mark.hash, number);
    longest_by_head_[mark.head] = std::max(longest_by_head_[mark.head], mark.bytes);
    if (!history.inherited.contains(number)) without_heir_.insert(number);
  }
}

std::vector<uint32_t> Inheritance::of_file(const InputFiles& files, const StampedFile& file) {
  if (without_heir_.empty()) return {};
  std::vector<uint32_t> found;
  XXH3_state_t state;
  XXH3_64bits_reset(&state);
  uint64_t bytes = 0;
  uint64_t furthest = by_bytes_and_hash_.rbegin()->first;
  const std::optional<Error> failure = read_text(files, file, old_head_bytes / 4, [&](std::string_view text) {
    while (!text.empty() && bytes < furthest) {
      const auto& [next, by_hash] = *by_bytes_and_hash_.upper_bound(bytes);
      const size_t count =
          std::min(text.size(), (bytes < old_head_bytes ? std::min(next, old_head_bytes) : next) - bytes);
      XXH3_64bits_update(&state, text.data(), count);
      bytes += count;
      if (bytes == next && text[count - 1] == '}') {
        for (auto [match, end] = by_hash.equal_range(XXH3_64bits_digest(&state)); match != end; ++match)
          found.push_back(match->second);
      }
      if (bytes == old_head_bytes) {
        const auto longest = longest_by_head_.find(XXH3_64bits_digest(&state));
        furthest = longest != longest_by_head_.end() ? longest->second : 0;
      }
      text.remove_prefix(count);
    }
    return bytes < furthest;
  });
  if (std::ranges::none_of(found, [&](uint32_t number) { return without_heir_.contains(number); })) {
    if (failure) throw Error(*failure);
    return {};
  }
  // A shorter text may be another file's own, as with exports that grow from day to day.
  const uint64_t longest = history_.old_marks[found.back()].bytes;
  for (const uint32_t number : found) {
    if (history_.old_marks[number].bytes == longest) without_heir_.erase(number);
  }
  return found;
}

std::vector<uint32_t> Inheritance::of_load_id(const std::string& load_id) const {
  std::vector<uint32_t> found;
  for (uint32_t number = 0; number < history_.old_marks.size(); ++number) {
    if (history_.old_marks[number].load_id == load_id) found.push_back(number);
  }
  return found;
}

OldPipeCheck::OldPipeCheck(std::vector<OldMark> marks) : marks_(std::move(marks)) {
  std::ranges::sort(marks_, std::greater());
  XXH3_64bits_reset(state_.get());
}

bool OldPipeCheck::add(std::string_view text) {
  while (!marks_.empty()) {
    const size_t count = std::min(text.size(), marks_.back().bytes - bytes_);
    XXH3_64bits_update(state_.get(), text.data(), count);
    text.remove_prefix(count);
    bytes_ += count;
    if (bytes_ < marks_.back().bytes) break;
    if (XXH3_64bits_digest(state_.get()) != marks_.back().hash) return false;
    marks_.pop_back();
  }
  return true;
}

}  // namespace distributary
