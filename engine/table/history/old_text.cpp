#include "engine/table/history/old_text.h"

#include <algorithm>
#include <ranges>

namespace distributary {

const std::vector<const KnownSegment*>& OldText::last_reading(InputId input) {
  const auto [found, is_new] = last_readings_.try_emplace(input);
  std::vector<const KnownSegment*>& reading = found->second;
  if (!is_new) return reading;
  std::vector<const KnownSegment*> own;
  for (const uint32_t number : history_.inputs[input].segments_in(InputFiles::whole)) {
    const KnownSegment& segment = history_.segments[number];
    if (segment.stages == rules_.stages && !segment.is_substitute) own.push_back(&segment);
  }
  std::ranges::sort(own, std::greater(),
                    [](const auto* segment) { return std::pair(segment->to.bytes, segment->number); });
  for (const KnownSegment* segment : own) {
    if (reading.empty() || segment->to.bytes == reading.back()->from) reading.push_back(segment);
  }
  if (!reading.empty() && reading.back()->from != 0) reading.clear();
  std::ranges::reverse(reading);
  return reading;
}

std::vector<TextPart> OldText::parts_of(const std::vector<const Recognition*>& files, const InputFiles& source) {
  std::vector<TextPart> parts;
  for (const Recognition* file : files) add_parts(*file, parts);
  std::ranges::stable_sort(parts, {}, &TextPart::arrival);
  find_needs(parts);
  for (TextPart& part : parts) {
    // A tap may write new records under the names that it has used before.
    const auto has_changed = [&](InputId listed) {
      const SeenFile* last = history_.inputs[listed].last_file;
      const SeenFile* seen = last != nullptr ? history_.file_at(last->path) : nullptr;
      const std::optional<StampedFile> now = seen != nullptr ? source.find(seen->path) : std::nullopt;
      return now && !now->stamp.is_unchanged_from(seen->stamp);
    };
    if (part.segment != nullptr)
      part.need = std::ranges::any_of(part.segment->batch_inputs, has_changed) ? Need::table : need_of(*part.segment);
    if (part.need == Need::other_stages && !redo_all_after_) redo_all_after_ = part.arrival;
  }
  return parts;
}

void OldText::add_parts(const Recognition& file, std::vector<TextPart>& parts) {
  const KnownInput& input = history_.inputs[file.input.value_or(0)];
  const TextPoint end = file.end && file.end->bytes < input.end.bytes ? *file.end : input.end;
  TextPart part{&file};
  const auto add_up_to = [&](const KnownSegment& last, const KnownSegment* read) {
    if (part.from.bytes >= std::min(last.to.bytes, end.bytes)) return;
    part.need = Need::other_stages;
    part.segment = read;
    part.to = last.to.bytes <= end.bytes ? last.to : end;
    part.arrival = input.arrival_at(part.from.bytes).rank;
    parts.push_back(part);
    part.from = last.to;
    part.lines = last.lines;
  };
  for (const KnownSegment* segment : last_reading(input.input)) add_up_to(*segment, segment);
  for (const KnownInput::Arrival& arrival : input.arrivals) add_up_to(history_.segments[arrival.segments[0]], nullptr);
  // What an earlier run stopped at keeps its turn: a line that is still bad must withhold the versions after it.
  const SeenFile* seen = history_.file_at(file.has_moved ? file.other : file.file.path);
  const bool has_rest = !file.end || file.end->bytes > input.end.bytes;
  if (has_rest && seen != nullptr && !seen->end && !input.arrivals.empty())
    parts.push_back({&file, Need::new_text, nullptr, input.end, part.lines, {}, part.arrival});
}

void OldText::find_needs(const std::vector<TextPart>& parts) {
  std::vector<uint32_t> numbers;
  for (const TextPart& part : parts) {
    if (part.segment == nullptr) continue;
    numbers.push_back(part.segment->number);
    for (const InputId listed : part.segment->batch_inputs) {
      for (const KnownSegment* segment : last_reading(listed)) numbers.push_back(segment->number);
    }
  }
  const NumberSet segments = NumberSet::of(std::move(numbers));
  NumberSet fed;
  for (uint32_t table = 0; table < history_.tables.size(); ++table) {
    const auto has_one = [&](const NumberSet::Span& span) {
      return segments.first_from(span.first).value_or(UINT32_MAX) <= span.last;
    };
    if (std::ranges::any_of(history_.tables[table].fed_by.spans(), has_one)) fed.append({table, table});
  }
  tables_.look_up(fed);
  fed.for_each([&](uint32_t table) {
    find_lacking(table, segments);
    if (const std::optional<int64_t> version = tables_[table].waiting_version) find_waiting(table, *version);
  });
}

void OldText::find_lacking(uint32_t table, const NumberSet& segments) {
  Holdings& holdings = tables_[table].holdings;
  const NumberSet owed = holdings.owed();
  const bool has_key = history_.tables[table].has_key && !rules_.appends;
  owed.without(owed.without(segments)).for_each([&](uint32_t number) {
    const KnownSegment& segment = history_.segments[number];
    const uint32_t arrival = history_.arrival_of(segment);
    const auto redo = redo_after_.find(table);
    const bool is_news = !needs_.contains(number) || (has_key && (redo == redo_after_.end() || arrival < redo->second));
    if (!is_news || holdings.coverage(history_.inputs[segment.input], segment.range()).includes(segment)) return;
    needs_[number] = Need::table;
    if (has_key) redo_after_[table] = arrival;
  });
}

// Whether a sync has finished shows only in its messages, so they are read again for as long as its version waits.
void OldText::find_waiting(uint32_t table, int64_t version) {
  if (!first_activations_) {
    first_activations_.emplace();
    for (const KnownSegment& segment : history_.segments) {
      for (const int64_t activated : segment.activated_versions)
        first_activations_->try_emplace(activated, history_.inputs[segment.input].arrivals[0].rank);
    }
  }
  const auto first = first_activations_->find(version);
  if (first == first_activations_->end()) return;
  const KnownInput& last = history_.inputs[history_.segments[history_.tables[table].fed_by.spans().back().last].input];
  const NumberSet::Span sync{first->second, std::max(first->second, last.arrivals.back().rank)};
  if (std::ranges::count(unsettled_syncs_, sync) == 0) unsettled_syncs_.push_back(sync);
}

Need OldText::need_of(const KnownSegment& segment) {
  if (const auto found = needs_.find(segment.number); found != needs_.end()) return found->second;
  const KnownInput& input = history_.inputs[segment.input];
  const uint32_t arrival = history_.arrival_of(segment);
  const auto is_redone = [&](const auto& table) {
    return table.second < arrival && segment.tables.contains(table.first);
  };
  if (std::ranges::any_of(redo_after_, is_redone)) return Need::table;
  bool feeds_key = false;
  if (redo_all_after_ && *redo_all_after_ < arrival && !rules_.appends)
    segment.tables.for_each([&](uint32_t table) { feeds_key = feeds_key || history_.tables[table].has_key; });
  if (feeds_key) return Need::table;

  Need need = Need::none;
  for (const InputId listed : segment.batch_inputs) {
    const SeenFile* file = history_.inputs[listed].last_file;
    if (file != nullptr && !file->end) need = std::max(need, Need::gaps);
    for (const KnownSegment* inner : last_reading(listed)) {
      if (inner->batch_inputs.empty()) need = std::max(need, need_of(*inner));
    }
  }
  if (!segment.gaps.listed.empty() || has_doubt(segment)) return std::max(need, Need::gaps);
  if (history_.last_outcomes.at(rules_.stages) == LoadOutcome::bad_settings) return std::max(need, Need::settings);
  // Some versions take effect only as their run ends, and its last file may be the sign for one that waits.
  const auto is_unsettled = [&](const NumberSet::Span& sync) {
    return arrival >= sync.first && (arrival <= sync.last || !input.is_finished);
  };
  const bool has_sync = std::ranges::any_of(unsettled_syncs_, is_unsettled) ||
                        (!input.is_finished && !segment.activated_versions.empty());
  return has_sync ? std::max(need, Need::versions) : need;
}

bool OldText::has_doubt(const KnownSegment& segment) {
  const KnownInput& input = history_.inputs[segment.input];
  if (!input.has_unlisted_gaps) return false;
  bool is_doubted = segment.has_unlisted_gaps();
  segment.tables.for_each([&](uint32_t table) {
    is_doubted = is_doubted || tables_[table].holdings.coverage(input, segment.range()).has_doubt();
  });
  return is_doubted;
}

}  // namespace distributary
