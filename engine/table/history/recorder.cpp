#include "engine/table/history/recorder.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "engine/base/present.h"
#include "engine/table/history/file_text.h"
#include "engine/table/history/input_tracker.h"
#include "engine/table/history/places.h"
#include "engine/table/store.h"

namespace distributary {

std::optional<uint32_t> same_segment(const History& history, const Segment& segment, uint64_t stages) {
  if (segment.input >= history.inputs.size()) return std::nullopt;
  const std::vector<uint32_t> near =
      history.inputs[segment.input].segments_in({segment.to.bytes - 1, segment.to.bytes});
  for (const uint32_t number : near | std::views::reverse) {
    const KnownSegment& known = history.segments[number];
    if (known.stages != stages || known.to != segment.to || known.is_substitute != segment.is_substitute) continue;
    if (static_cast<const Segment&>(known) == segment) return number;
    if (!segment.is_substitute) break;
  }
  return std::nullopt;
}

// One attempt at the next entry. It gives the run's tables, messages and inputs the history's numbers.
class Recorder::Draft {
 public:
  Draft(const Recorder& recorder, const History& history) : recorder_(recorder), history_(history) {}

  HistoryEntry entry;
  RecordedSegments recorded;
  std::unordered_map<InputId, uint32_t> numbers;  // That are new.

  void add(const Findings& findings) {
    std::unordered_map<InputId, const SeenFile*> files;
    for (const SeenFile& file : findings.files) files[file.input] = &file;
    for (const InputText& text : findings.inputs) {
      if (!number_of(text.input)) {
        const std::optional<uint32_t> other = recorder_.recorded_by_another(text, *files.at(text.input));
        numbers[text.input] = other ? *other : static_cast<uint32_t>(history_.inputs.size() + new_inputs_++);
      }
      entry.inputs.emplace_back(text).input = number_of(text.input).value_or(0);
    }
    for (const SeenFile& file : findings.files)
      entry.files.emplace_back(file).input = number_of(file.input).value_or(0);
    table_numbers_.assign(findings.tables.size(), unasked);
    for (const ReadSegment& read : findings.segments) add(read, findings.tables);
  }

 private:
  static constexpr uint32_t unasked = UINT32_MAX;
  static constexpr uint32_t no_table = UINT32_MAX - 1;

  void add(const ReadSegment& read, const std::vector<MetTable>& tables) {
    RecordedSegment& result = recorded[read.id] = {{},
                                                   read.has_input ? number_of(read.segment.input) : std::nullopt,
                                                   read.segment.from,
                                                   read.segment.to.bytes,
                                                   read.follows_closed_gap,
                                                   read.precedence};
    if (read.is_repeat) return;
    Segment segment = read.segment;
    segment.input = result.input.value_or(0);
    segment.tables = numbers_of(segment.tables, tables);
    segment.unversioned = numbers_of(segment.unversioned, tables);
    for (const StandingMessage& message : read.messages) segment.messages.push_back(number_of(message));
    std::vector<uint32_t> listed;
    for (const InputId input : std::exchange(segment.batch_inputs, {})) {
      if (const std::optional<uint32_t> number = number_of(input)) listed.push_back(*number);
    }
    NumberSet::of(std::move(listed)).for_each([&](uint32_t input) { segment.batch_inputs.push_back(input); });
    if (!recorder_.records_repeats) result.number = same_segment(history_, segment, recorder_.rules_.stages);
    if (result.number) return;
    result.number = history_.segments.size() + entry.segments.size();
    entry.segments.push_back(std::move(segment));
  }

  [[nodiscard]] std::optional<uint32_t> number_of(InputId input) const {
    if (!is_provisional(input)) return input;
    for (const auto* known : {&numbers, &recorder_.numbers_}) {
      if (const auto found = known->find(input); found != known->end()) return found->second;
    }
    return std::nullopt;
  }

  uint32_t number_of(const StandingMessage& message) {
    if (const std::optional<uint32_t> known = history_.message_with(message.text)) return *known;
    const auto [number, is_new] = messages_.try_emplace(message.text, history_.messages.size() + messages_.size());
    if (is_new) entry.messages.push_back(message);
    return number->second;
  }

  uint32_t number_of(const MetTable& table) {
    // An ACTIVATE_VERSION may be sent to a table that does not exist, and so will never say that it has had it.
    if (!table.is_declared && !recorder_.exists_.at(table.stream)) return no_table;
    const std::optional<uint32_t> known = history_.table_of(table.stream);
    const bool had_key = known && history_.tables[*known].has_key;
    if (table.has_key.value_or(had_key) != had_key || (!known && !tables_.contains(table.stream)))
      entry.tables.push_back({table.stream, table.has_key.value_or(false)});
    return known ? *known : tables_.try_emplace(table.stream, history_.tables.size() + tables_.size()).first->second;
  }

  NumberSet numbers_of(const NumberSet& own, const std::vector<MetTable>& tables) {
    std::vector<uint32_t> fed;
    own.for_each([&](uint32_t table) {
      if (table_numbers_[table] == unasked) table_numbers_[table] = number_of(tables[table]);
      if (table_numbers_[table] != no_table) fed.push_back(table_numbers_[table]);
    });
    return NumberSet::of(std::move(fed));
  }

  const Recorder& recorder_;
  const History& history_;
  size_t new_inputs_ = 0;
  std::unordered_map<std::string_view, uint32_t> messages_;
  std::unordered_map<std::string_view, uint32_t> tables_;
  std::vector<uint32_t> table_numbers_;
};

RecordedSegments Recorder::record(std::span<const Findings> findings) {
  bool has_any = false;
  for (const Findings& some : findings) {
    met_.insert(met_.end(), some.met.begin(), some.met.end());
    has_any = has_any || !some.files.empty() || !some.segments.empty();
  }
  if (!has_any) return {};
  const std::unique_lock lock = history_.lock();
  const History& known = history_.known();
  for (const Findings& some : findings) look_at_tables(some);
  const bool are_stages_new = !known.last_outcomes.contains(rules_.stages);
  std::optional<Draft> draft;
  history_.append([&]() -> std::optional<HistoryEntry> {
    HistoryEntry& entry = draft.emplace(*this, known).entry;
    for (const Findings& some : findings) draft->add(some);
    if (entry.files.empty() && entry.segments.empty()) return std::nullopt;
    entry.load = load_;
    entry.stages = rules_.stages;
    has_recorded_ = true;
    return std::move(entry);
  });
  numbers_.merge(present(draft).numbers);
  has_changed_stages_ = has_changed_stages_ || are_stages_new;
  if (has_changed_stages_ && has_older_rows_ && !rules_.replaces && !std::exchange(has_warned_, true)) {
    history_.store.warn(
        {"the stages differ from those of earlier loads here: a change applies to new input, and to tables that have "
         "not had the old",
         "if it should apply to rows that are loaded already, rebuild their tables with mode: replace"});
  }
  return std::move(present(draft).recorded);
}

void Recorder::look_at_tables(const Findings& findings) {
  const History& known = history_.known();
  std::vector<std::string> streams;
  for (const MetTable& table : findings.tables) {
    if (exists_.emplace(table.stream, false).second) streams.push_back(table.stream);
  }
  for (const MarkedTable& table : history_.store.look_up(streams)) {
    exists_[table.lineage.stream] = true;
    if (rules_.replaces) continue;
    const TableMark mark = history_.holdings_of(table.lineage.stream, table.marks).mark();
    has_older_rows_ = has_older_rows_ || mark.count > known.old_marks.size();
  }
  for (const ReadSegment& read : findings.segments)
    has_older_rows_ = has_older_rows_ || (read.has_input && !is_provisional(read.segment.input));
}

std::optional<uint32_t> Recorder::recorded_by_another(const InputText& text, const SeenFile& file) const {
  const History& known = history_.known();
  const SeenFile* seen = known.file_at(file.path);
  if (seen == nullptr || seen->input < history_.inputs_at_first()) return std::nullopt;
  const KnownInput& other = known.inputs[seen->input];
  if (file.path.starts_with(load_id_scheme)) {
    const bool agrees = text.end.bytes == other.end.bytes
                            ? text.end == other.end
                            : text.outline.may_start(other.outline) || other.outline.may_start(text.outline);
    if (!agrees) throw other_text_for(file, "");
  } else if (!file.stamp.is_unchanged_from(seen->stamp) &&
             !starts_with(files_, {file.path, file.path, file.stamp}, other.end)) {
    return std::nullopt;
  }
  return seen->input;
}

void Recorder::finish(LoadOutcome outcome) {
  if (met_.empty()) return;
  const std::unique_lock lock = history_.lock();
  const History& known = history_.known();
  std::vector<uint32_t> finished;
  for (const InputId input : outcome == LoadOutcome::finished ? met_ : std::vector<InputId>()) {
    const auto number = numbers_.find(input);
    const InputId own = number != numbers_.end() ? number->second : input;
    if (!is_provisional(own) && !known.inputs[own].is_finished) finished.push_back(static_cast<uint32_t>(own));
  }
  const auto last = known.last_outcomes.find(rules_.stages);
  if (!has_recorded_ && finished.empty() && (last == known.last_outcomes.end() || last->second == outcome)) return;
  HistoryEntry entry;
  entry.load = load_;
  entry.stages = rules_.stages;
  entry.outcome = outcome;
  entry.finished_inputs = NumberSet::of(std::move(finished));
  history_.append([&] { return entry; });
}

}  // namespace distributary
