#include "engine/table/history/history.h"

#include <algorithm>
#include <utility>

namespace distributary {

const KnownInput::Arrival& KnownInput::arrival_at(uint64_t position) const {
  return *std::ranges::upper_bound(arrivals.begin(), arrivals.end() - 1, position, {}, &Arrival::end);
}

std::vector<uint32_t> KnownInput::segments_in(Range range) const {
  std::vector<uint32_t> numbers;
  for (auto arrival = std::ranges::upper_bound(arrivals, range.begin, {}, &Arrival::end); arrival != arrivals.end();
       ++arrival) {
    numbers.insert(numbers.end(), arrival->segments.begin(), arrival->segments.end());
    if (arrival->end >= range.end) break;
  }
  std::ranges::sort(numbers);
  numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
  return numbers;
}

bool History::apply(HistoryEntry entry) {
  if (id == 0) id = entry.load;
  note_load(entry);
  for (FedTable& table : entry.tables) {
    if (const std::optional<uint32_t> known = table_of(table.stream)) {
      tables[*known].has_key = table.has_key;
    } else {
      const HistoryTable& added = tables.emplace_back(HistoryTable{std::move(table)});
      tables_by_stream_.emplace(added.stream, tables.size() - 1);
    }
  }
  for (StandingMessage& message : entry.messages) {
    const StandingMessage& added = messages.emplace_back(std::move(message));
    messages_by_text_.emplace(added.text, messages.size() - 1);
  }
  if (!entry.old_marks.empty()) {
    if (!segments.empty() || entry.old_marks.size() != entry.segments.size()) return false;
    old_marks = std::move(entry.old_marks);
  }
  if (files.empty()) files_by_path_.reserve(entry.files.size());
  bool fits = true;
  for (InputText& text : entry.inputs) fits = fits && add(std::move(text));
  for (SeenFile& file : entry.files) fits = fits && add(std::move(file));
  for (Segment& segment : entry.segments)
    fits = fits && add({std::move(segment), static_cast<uint32_t>(segments.size()), entry.load, entry.stages});
  if (!fits || !entry.finished_inputs.is_valid_below(inputs.size())) return false;
  entry.finished_inputs.for_each([&](uint32_t input) { inputs[input].is_finished = true; });
  return true;
}

void History::note_load(const HistoryEntry& entry) {
  if (!entry.old_marks.empty()) return;
  const auto [at, is_new] = loads_by_id_.try_emplace(entry.load, loads.size());
  if (is_new) loads.push_back({entry.load, entry.time});
  KnownLoad& load = loads[at->second];
  load.outcome = entry.outcome;
  LoadOutcome& last = last_outcomes[entry.stages];
  if (entry.outcome != LoadOutcome::unfinished) last = entry.outcome;
  for (const Segment& segment : entry.segments) load.records += segment.is_substitute ? 0 : segment.counts.written;
}

bool History::add(InputText text) {
  const auto is_old = [&](uint32_t segment) { return segment < std::min(old_marks.size(), segments.size()); };
  if (text.input > inputs.size() || !std::ranges::all_of(text.inherited, is_old)) return false;
  inherited.insert(text.inherited.begin(), text.inherited.end());
  if (text.input == inputs.size()) {
    KnownInput& added = inputs.emplace_back(KnownInput{std::move(text)});
    for (const uint32_t segment : added.inherited) added.has_unlisted_gaps |= segments[segment].has_unlisted_gaps();
  } else if (InputText& known = inputs[text.input]; text.end.bytes > known.end.bytes) {
    known.end = text.end;
    known.outline = std::move(text.outline);
  }
  return true;
}

bool History::add(SeenFile file) {
  if (file.input >= inputs.size()) return false;
  KnownInput& input = inputs[file.input];
  if (file.has_moved && input.last_file != nullptr) {
    const SeenFile* left = file_at(input.last_file->path);
    if (left != nullptr && left->input == file.input) files_by_path_.erase(left->path);
  }
  const SeenFile& added = files.emplace_back(std::move(file));
  files_by_path_[added.path] = input.last_file = &added;
  input.is_finished = false;
  return true;
}

bool History::add(KnownSegment segment) {
  const auto is_message = [&](uint32_t message) { return message < messages.size(); };
  const auto is_input = [&](InputId input) { return input < inputs.size(); };
  if (segment.from >= segment.to.bytes || !segment.tables.is_valid_below(tables.size()) ||
      !segment.unversioned.is_valid_below(tables.size()) || !std::ranges::all_of(segment.messages, is_message) ||
      !std::ranges::all_of(segment.batch_inputs, is_input))
    return false;
  const KnownSegment& added = segments.emplace_back(std::move(segment));
  added.tables.for_each([&](uint32_t table) { tables[table].fed_by.append({added.number, added.number}); });
  if (added.number < old_marks.size()) return true;
  if (!is_input(added.input)) return false;

  std::vector<KnownInput::Arrival>& arrivals = inputs[added.input].arrivals;
  const uint64_t known_to = arrivals.empty() ? 0 : arrivals.back().end;
  const uint32_t era = known_to < inputs[added.input].migrated_to ? 0 : after_migration;
  if (added.to.bytes > known_to) arrivals.push_back({added.to.bytes, era | added.number, {}});
  for (auto arrival = std::ranges::upper_bound(arrivals, added.from, {}, &KnownInput::Arrival::end);; ++arrival) {
    arrival->segments.push_back(added.number);
    if (arrival->end >= added.to.bytes) break;
  }
  inputs[added.input].is_finished = false;
  inputs[added.input].has_unlisted_gaps |= added.has_unlisted_gaps();
  return added.from <= known_to;
}

std::optional<uint32_t> History::table_of(const std::string& stream) const {
  const auto found = tables_by_stream_.find(stream);
  return found == tables_by_stream_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<uint32_t> History::message_with(std::string_view text) const {
  const auto found = messages_by_text_.find(text);
  return found == messages_by_text_.end() ? std::nullopt : std::optional(found->second);
}

const SeenFile* History::file_at(std::string_view path) const {
  const auto found = files_by_path_.find(path);
  return found == files_by_path_.end() ? nullptr : found->second;
}

}  // namespace distributary
