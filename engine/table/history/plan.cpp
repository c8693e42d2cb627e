#include "engine/table/history/plan.h"

#include <algorithm>
#include <iterator>
#include <set>

#include "engine/base/present.h"
#include "engine/table/history/places.h"
#include "engine/table/store.h"

namespace distributary {
namespace {

SeenFile seen_file_of(const Recognition& file) {
  return {file.input.value_or(0), file.verdict == Verdict::pipe ? file.other : file.file.path, file.file.stamp,
          file.end, file.has_moved};
}

void add_within(const std::vector<uint64_t>& positions, Range range, std::vector<uint64_t>& to) {
  std::ranges::copy_if(positions, std::back_inserter(to),
                       [&](uint64_t position) { return position >= range.begin && position < range.end; });
}

void sort_without_repeats(std::vector<uint64_t>& positions) {
  std::ranges::sort(positions);
  positions.erase(std::ranges::unique(positions).begin(), positions.end());
}

}  // namespace

Recognizer& Planning::recognizer() {
  return recognizer_ ? *recognizer_ : recognizer_.emplace(history.known(), tables, rules, part_);
}

OldText& Planning::old_text() { return old_text_ ? *old_text_ : old_text_.emplace(history.known(), tables, rules); }

Plan::Plan(Planning& planning, const InputFiles& files) : planning_(planning) {
  std::vector<StampedFile> listed = files.list();
  if (!planning.rules.load_id && std::ranges::all_of(listed, &std::string::empty, &StampedFile::path)) {
    for (StampedFile& file : listed)
      files_.push_back(&pipes_.emplace_back(Recognition{std::move(file), Verdict::pipe}));
    for (const Recognition* file : files_) parts_.push_back({file});
  } else {
    const std::unique_lock lock = planning.history.lock();
    history_ = &planning.history.known();
    files_ = planning.recognizer().recognize(files, std::move(listed));
    order_parts(files);
  }
  for (size_t at = 0; at < parts_.size(); ++at) last_parts_[parts_[at].file] = at;
  for (const Recognition* file : files_) unread_bytes_ += last_parts_.contains(file) ? 0 : file->file.stamp.size;
}

bool Plan::holds_input(const Recognition& file) const {
  return file.input && (file.verdict == Verdict::pipe || planning_.recognizer().holder_of(*file.input) == &file);
}

const KnownInput* Plan::known_input(const Recognition& file) const {
  return file.input && !is_provisional(*file.input) ? &history_->inputs[*file.input] : nullptr;
}

void Plan::order_parts(const InputFiles& files) {
  const LoadRules& rules = planning_.rules;
  std::vector<const Recognition*> known;
  for (const Recognition* file : files_) {
    if (!planning_.reads_whole_files && file->verdict != Verdict::pipe && holds_input(*file) &&
        known_input(*file) != nullptr)
      known.push_back(file);
  }
  std::vector<TextPart> old = planning_.old_text().parts_of(known, files);
  std::set<const Recognition*> placed;
  for (const TextPart& part : old) {
    if (part.need == Need::new_text) placed.insert(part.file);
  }

  std::vector<TextPart> migrated;
  std::vector<TextPart> later;
  bool is_first = !planning_.reads_whole_files;
  for (const Recognition* file : files_) {
    const Recognition* holder = file->input ? planning_.recognizer().holder_of(*file->input) : nullptr;
    const KnownInput* input = known_input(*file);
    const bool has_rest = input == nullptr || !file->end || file->end->bytes > input->end.bytes;
    const bool is_noted = file->verdict != Verdict::unchanged && file->verdict != Verdict::named_twice &&
                          file->verdict != Verdict::skipped_edit && holder != nullptr && (holder != file || !has_rest);
    if (is_noted && input != nullptr) seen_.push_back(seen_file_of(*file));
    if (is_noted && input == nullptr) seen_of_new_inputs_.emplace(*file->input, seen_file_of(*file));
    // SCHEMAs that are given apart, before the records, may be what the old text needs.
    is_first = is_first && input == nullptr && (!file->has_record || file->verdict == Verdict::pipe) &&
               file->migrated_to == 0 && file->verdict != Verdict::stops_run;
    if (file->verdict == Verdict::emptied) continue;
    if (file->verdict == Verdict::skipped_edit) {
      planning_.history.store.warn(file->problem.value_or(Problem()));
      later.push_back({file, Need::none});
    } else if (holder != nullptr && holder != file) {
      const bool is_same_place = place_of(holder->file.path) == place_of(file->file.path);
      if (rules.reloads || (rules.replaces && !is_same_place)) later.push_back({file});
    } else if (input == nullptr || file->verdict == Verdict::pipe || planning_.reads_whole_files) {
      const bool is_migrated = file->migrated_to != 0 && file->verdict != Verdict::pipe && !planning_.reads_whole_files;
      (is_first ? parts_ : is_migrated ? migrated : later).push_back({file});
    } else if (holder == file && has_rest && !placed.contains(file)) {
      const uint64_t lines = input->arrivals.empty() ? 0 : history_->segments[input->arrivals.back().segments[0]].lines;
      later.push_back({file, Need::new_text, nullptr, input->end, lines});
    }
  }
  const auto younger = std::ranges::lower_bound(old, after_migration, {}, &TextPart::arrival);
  // A keyed table that takes rows of a migrated file must take the younger ones again.
  if (!migrated.empty())
    std::for_each(younger, old.end(), [](TextPart& part) { part.need = std::max(part.need, Need::table); });
  old.insert(younger, migrated.begin(), migrated.end());
  for (const std::vector<TextPart>* parts : {&old, &later}) parts_.insert(parts_.end(), parts->begin(), parts->end());

  // A rerun still ends with the last STATE.
  if (!parts_.empty() && parts_.back().segment != nullptr) {
    for (const uint32_t message : parts_.back().segment->messages) {
      if (history_->messages[message].text.empty()) parts_.back().need = std::max(parts_.back().need, Need::versions);
    }
  }
}

RedoOrder Plan::redo_order() const {
  RedoOrder order;
  const auto reads_old_text = [](const TextPart& part) {
    return part.need != Need::none && (part.need != Need::new_text || part.file->migrated_to != 0);
  };
  if (planning_.rules.takes_all() || std::ranges::none_of(parts_, reads_old_text)) return order;
  const std::unique_lock lock = planning_.history.lock();
  for (uint32_t at = 0; at < parts_.size(); ++at) {
    const auto add = [&](const std::vector<uint32_t>& segments) {
      for (const uint32_t segment : segments) order.emplace_back(at, segment);
    };
    const auto add_input = [&](const KnownInput& input, Range range) {
      add(input.inherited);
      add(input.segments_in(range));
    };
    const TextPart& part = parts_[at];
    add(part.file->inherited);
    if (part.to) add_input(*known_input(*part.file), {part.from.bytes, part.to->bytes});
    if (part.segment == nullptr) continue;
    for (const InputId listed : part.segment->batch_inputs) add_input(history_->inputs[listed], InputFiles::whole);
  }
  return order;
}

bool Plan::is_skipped(const TextPart& part) const {
  return part.need == Need::none && (!has_closed_gap_ || part.segment == nullptr);
}

std::optional<PlanStep> Plan::next() {
  if (!std::exchange(has_started_, true) && (!seen_.empty() || unread_bytes_ != 0)) {
    PlanStep step{.seen = std::move(seen_), .skipped = {.stored_bytes = unread_bytes_}};
    for (const Recognition* file : files_) {
      if (!last_parts_.contains(file) && known_input(*file) != nullptr) step.inputs.push_back(present(file->input));
    }
    return step;
  }
  if (next_ == parts_.size()) return std::nullopt;
  has_closed_gap_ = planning_.signs != nullptr ? planning_.signs->has_closed_gap.load() : may_close_gap_;
  if (is_skipped(parts_[next_]) && planning_.signs != nullptr && std::exchange(may_close_gap_, false))
    return PlanStep{PlanStep::Kind::pause};
  const std::unique_lock lock = planning_.history.lock();
  return is_skipped(parts_[next_]) ? skip_step() : read_step();
}

void Plan::Standing::add(const History& history, const Segment& segment) {
  for (const uint32_t number : segment.messages) {
    const StandingMessage& message = history.messages[number];
    auto earlier = std::ranges::find(messages, number);
    if (earlier == messages.end()) {
      earlier = std::ranges::find_if(messages, [&](uint32_t other) {
        return history.messages[other].is_state == message.is_state && history.messages[other].stream == message.stream;
      });
    }
    (earlier != messages.end() ? *earlier : messages.emplace_back()) = number;
  }
}

std::string Plan::schemas_of(const Standing& standing) const {
  std::string lines;
  for (const uint32_t number : standing.messages) {
    if (const StandingMessage& message = history_->messages[number]; !message.is_state) lines += message.text + '\n';
  }
  return lines;
}

PlanStep Plan::skip_step() {
  PlanStep step;
  SkippedText& skipped = step.skipped;
  Standing standing;
  NumberSet tables;
  NumberSet unversioned;
  const auto add = [&](const Segment& segment) {
    skipped.counts.add(segment.counts);
    standing.add(*history_, segment);
    if (segment.tables != tables) tables = tables.with(segment.tables);
    if (segment.unversioned != unversioned) unversioned = unversioned.with(segment.unversioned);
    step.inputs.push_back(segment.input);
  };
  for (; next_ < parts_.size() && is_skipped(parts_[next_]); ++next_) {
    const TextPart& part = parts_[next_];
    if (last_parts_[part.file] == next_) skipped.stored_bytes += part.file->file.stamp.size;
    if (part.segment == nullptr) {
      for (const KnownSegment* segment : planning_.old_text().last_reading(part.file->input.value_or(0))) add(*segment);
      continue;
    }
    add(*part.segment);
    for (const InputId listed : part.segment->batch_inputs) {
      for (const KnownSegment* segment : planning_.old_text().last_reading(listed)) add(*segment);
    }
  }
  step.schemas = schemas_of(standing);
  for (const uint32_t number : standing.messages) {
    if (history_->messages[number].is_state) skipped.state = history_->messages[number].text;
  }
  tables.for_each([&](uint32_t table) { skipped.streams.push_back(history_->tables[table].stream); });
  unversioned.for_each([&](uint32_t table) { skipped.unversioned.push_back(history_->tables[table].stream); });
  return step;
}

PlanStep Plan::read_step() {
  const TextPart& first = parts_[next_];
  const Recognition& file = *first.file;
  const auto is_repeat = [&](const TextPart& part) { return part.need < Need::table && !has_closed_gap_; };
  PlanStep step{.kind = file.verdict == Verdict::stops_run ? PlanStep::Kind::stop : PlanStep::Kind::read,
                .file = file.file,
                .from = first.from,
                .lines = first.lines,
                .precedence = {static_cast<uint32_t>(next_)},
                .is_repeat = is_repeat(first) || (file.verdict == Verdict::named_twice && !planning_.rules.reloads),
                .stop = {file.problem.value_or(Problem())},
                .unless_keyed = file.unless_keyed};
  const size_t first_part = next_;
  for (++next_; first.to && next_ < parts_.size(); ++next_) {
    const TextPart& part = parts_[next_];
    if (part.file != &file || !part.to || is_skipped(part) || is_repeat(part) != step.is_repeat) break;
  }
  step.is_last_of_file = last_parts_[&file] < next_;
  if (!holds_input(file)) return step;

  const KnownInput* known = known_input(file);
  step.inputs = {present(file.input)};
  step.input = known != nullptr
                   ? InputText(*known)
                   : InputText{present(file.input), {}, {}, file.inherited, file.copied_to, file.migrated_to};
  if (const std::optional<TextPoint>& to = parts_[next_ - 1].to) {
    step.to = to->bytes;
    step.checks = {*to};
  } else if (known == nullptr || !file.end || file.end->bytes > known->end.bytes) {
    step.own_file.emplace(seen_file_of(file)).end.reset();
    step.is_file_recorded = file.verdict == Verdict::unchanged || (file.verdict == Verdict::pipe && known != nullptr);
    for (auto [seen, end] = seen_of_new_inputs_.equal_range(present(file.input)); seen != end; ++seen)
      step.seen.push_back(seen->second);
  }
  add_gaps(std::span(parts_).subspan(first_part, next_ - first_part), known, step);
  if (known != nullptr) add_known_start(*known, file.verdict == Verdict::pipe, step);
  return step;
}

void Plan::add_gaps(std::span<const TextPart> parts, const KnownInput* known, PlanStep& step) {
  const Range range{step.from.bytes, step.to};
  std::vector<uint32_t> earlier = known != nullptr ? known->segments_in(range) : std::vector<uint32_t>();
  step.precedence.old_to = std::max(present(step.input).end.bytes, present(step.input).migrated_to);
  for (const uint32_t number : present(step.input).inherited) {
    const OldMark& mark = history_->old_marks[number];
    earlier.push_back(number);
    if (!mark.load_id.empty()) step.old_checks.push_back(mark);
  }
  for (const uint32_t number : earlier) add_within(history_->segments[number].gaps.listed, range, step.known_gaps);
  sort_without_repeats(step.known_gaps);
  // What closes a listed gap may close unlisted ones too, whenever that was.
  const bool has_unlisted = known != nullptr && known->has_unlisted_gaps;
  for (const TextPart& part : parts) {
    const Range own{part.from.bytes, part.to ? part.to->bytes : nowhere};
    add_within(part.segment != nullptr && !has_unlisted ? part.segment->gaps.listed : step.known_gaps, own,
               step.open_gaps);
    may_close_gap_ = may_close_gap_ || (part.segment != nullptr && !part.segment->batch_inputs.empty());
  }
  may_close_gap_ = may_close_gap_ || !step.open_gaps.empty();
}

// Other files may have declared the same streams since, but a file goes on under its own SCHEMAs.
void Plan::add_known_start(const KnownInput& input, bool is_pipe, PlanStep& step) {
  Standing& own = own_messages_[input.input];
  for (; own.arrivals < input.arrivals.size(); ++own.arrivals) {
    const KnownSegment& segment = history_->segments[input.arrivals[own.arrivals].segments[0]];
    if (is_pipe) {
      step.checks.push_back(segment.to);
    } else if (segment.to.bytes <= step.from.bytes) {
      own.add(*history_, segment);
    } else {
      break;
    }
  }
  step.schemas = schemas_of(own);
}

}  // namespace distributary
