#include "engine/table/history/input_tracker.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "engine/json/strings.h"
#include "engine/table/history/file_text.h"
#include "engine/table/history/places.h"

namespace distributary {
namespace {

Error differs_from_plan(const PlanStep& step) {
  const bool is_pipe = step.file.path.empty() && step.own_file;
  return is_pipe ? other_text_for(*step.own_file, step.file.name) : replaced_while_read(step.file.name);
}

}  // namespace

Error other_text_for(const SeenFile& pipe, const std::string& name) {
  return Error::data({fmt::format("the load id {} was used before, for other text than this",
                                  quote(std::string_view(pipe.path).substr(load_id_scheme.size()))),
                      "give each input its own --load-id", name});
}

void InputTracker::enter(const Chunk& chunk) {
  current_ = 0;
  if (!chunk.step) return;
  const size_t depth = chunk.batch ? 2 : 1;
  while (readings_.size() > depth || (readings_.size() == depth && readings_.back().step != chunk.step))
    finish_reading();
  if (readings_.size() < depth) start_reading(chunk);
}

void InputTracker::start_reading(const Chunk& chunk) {
  const PlanStep& step = *chunk.step;
  if (step.kind == PlanStep::Kind::pause) ++signs.pauses_passed;
  Precedence precedence = step.precedence;
  if (!readings_.empty()) {
    Reading& outer = readings_.back();
    report_segment(outer);
    outer.batch_inputs.insert(outer.batch_inputs.end(), step.inputs.begin(), step.inputs.end());
    precedence.order = outer.precedence.order;
  }
  findings_.met.insert(findings_.met.end(), step.inputs.begin(), step.inputs.end());
  if (!step.own_file) findings_.files.insert(findings_.files.end(), step.seen.begin(), step.seen.end());
  const Progress start{step.from, step.lines, step.input && step.from.bytes != 0 ? step.input->outline : TextOutline()};
  Reading& reading =
      readings_.emplace_back(Reading{chunk.step, chunk.batch ? InputFormat::jsonl : format, precedence, start, start,
                                     step.input ? step.input->end.bytes : 0, step.is_file_recorded});
  if (!step.old_checks.empty()) reading.old_checks.emplace(step.old_checks);
}

uint64_t InputTracker::read(const Chunk& chunk, std::span<const size_t> gaps, std::optional<std::string_view> state) {
  if (!chunk.step || chunk.skipped != nullptr || (!chunk.step->input && !chunk.step->is_repeat)) return 0;
  Reading& reading = readings_.back();
  const PlanStep& step = *reading.step;
  const ChunkResults& results = chunk.results;
  if (!reading.open) {
    reading.open = std::make_unique<OpenSegment>(OpenSegment{{++last_id_, step.input.has_value(), step.is_repeat}});
    reading.open->segment.from = reading.reached.point.bytes;
  }
  current_ = reading.open->id;
  if (!step.input) return 0;
  if (std::exchange(reading.awaits_batch, results.batch.has_value())) {
    reading.reached = reading.read;
    std::ranges::move(std::exchange(reading.batch_inputs, {}), std::back_inserter(reading.open->segment.batch_inputs));
  }

  const uint64_t origin = reading.read.point.bytes - chunk.start;
  const std::string_view messages = chunk.text.view().substr(chunk.start, results.messages.bytes);
  const std::string_view rest = chunk.text.view().substr(chunk.start + messages.size(), results.rest.bytes);
  check(reading, {messages.data(), messages.size() + rest.size()});
  const auto advance = [&](std::string_view text, const TextPoint& part) {
    if (step.own_file) reading.read.outline.extend(reading.read.point, text, reading.format);
    reading.read.point = reading.read.point.after(part);
  };
  advance(messages, results.messages);
  reading.read.lines += results.lines;
  if (!messages.empty()) {
    reading.reached = reading.read;
    reading.reached.lines -= static_cast<uint64_t>(std::ranges::count(rest, '\n'));
  }
  advance(rest, results.rest);

  note_gaps(reading, gaps, origin, reading.reached.point.bytes);
  reading.open->segment.counts.add({results.written, results.filtered, results.ordinals});
  note_messages(*reading.open, chunk, state);
  return origin;
}

void InputTracker::check(Reading& reading, std::string_view text) const {
  const std::vector<TextPoint>& checks = reading.step->checks;
  const TextPoint& start = reading.read.point;
  for (size_t& at = reading.checks_passed; at < checks.size() && checks[at].bytes <= start.bytes + text.size(); ++at) {
    if (start.after(text.substr(0, checks[at].bytes - start.bytes)) != checks[at])
      throw differs_from_plan(*reading.step);
  }
  if (reading.old_checks && !reading.old_checks->add(text)) throw differs_from_plan(*reading.step);
}

void InputTracker::note_gaps(Reading& reading, std::span<const size_t> gaps, uint64_t origin, uint64_t passed_to) {
  const PlanStep& step = *reading.step;
  std::vector<uint64_t>& listed = reading.gaps.listed;
  for (const size_t within : gaps) {
    const uint64_t gap = origin + within;
    if (std::exchange(reading.after_last_gap, gap + 1) == gap + 1) continue;
    if (reading.gaps_listed++ < Gaps::most_listed || std::ranges::binary_search(step.known_gaps, gap)) {
      listed.push_back(gap);
    } else {
      reading.gaps.unlisted_from = std::min(reading.gaps.unlisted_from, gap);
    }
  }
  for (size_t& at = reading.open_gaps_passed; at < step.open_gaps.size() && step.open_gaps[at] < passed_to; ++at) {
    if (!reading.gaps.lists(step.open_gaps[at])) signs.has_closed_gap = true;
  }
}

void InputTracker::note_messages(OpenSegment& open, const Chunk& chunk, std::optional<std::string_view> state) {
  for (const Event& event : chunk.results.events) {
    if (const auto* declaration = std::get_if<Declaration>(&event.what)) {
      const auto [at, is_new] = open.schemas.try_emplace(declaration->source, open.messages.size());
      (is_new ? open.messages.emplace_back(StandingMessage{false, at->first, ""}) : open.messages[at->second]).text =
          declaration->text;
    } else if (const auto* activation = std::get_if<Activation>(&event.what)) {
      const int64_t version = activation->message["version"].to_integer().value_or(0);
      std::vector<int64_t>& versions = open.segment.activated_versions;
      if (std::ranges::count(versions, version) == 0) versions.push_back(version);
    }
  }
  if (!state) return;
  if (!open.state) {
    open.state = open.messages.size();
    open.messages.push_back({true, "", ""});
  }
  open.messages[*open.state].text = state->size() <= StandingMessage::longest_state ? *state : "";
}

void InputTracker::note_feeding(uint32_t table) {
  if (current_ == 0) return;
  Reading& reading = readings_.back();
  reading.open->fed.push_back(table);
  const std::optional<InputText>& text = reading.step->input;
  if (text && tables[table].has_key == false) unkeyed.insert(text->input);
}

void InputTracker::note_unversioned_row(uint32_t table) {
  if (current_ != 0) readings_.back().open->unversioned.push_back(table);
}

// A repeat stays open, so that if a gap closes later its segment starts where the history's did.
void InputTracker::report_segment(Reading& reading) {
  if (!reading.open) return;
  OpenSegment& open = *reading.open;
  open.follows_closed_gap = signs.has_closed_gap;
  open.is_repeat = open.is_repeat && !(open.has_input && open.follows_closed_gap);
  open.precedence = reading.precedence;
  Segment& segment = open.segment;
  if (const std::optional<InputText>& text = reading.step->input) segment.input = text->input;
  segment.to = reading.reached.point;
  segment.lines = reading.reached.lines;
  if (open.is_repeat) findings_.segments.push_back(open);
  if (open.is_repeat || segment.from == segment.to.bytes) return;
  segment.tables = NumberSet::of(std::move(open.fed));
  segment.unversioned = NumberSet::of(std::move(open.unversioned));
  std::vector<uint64_t>& listed = reading.gaps.listed;
  const auto later = std::ranges::lower_bound(listed, segment.to.bytes);
  segment.gaps.listed.assign(listed.begin(), later);
  listed.erase(listed.begin(), later);
  if (reading.gaps.unlisted_from < segment.to.bytes) segment.gaps.unlisted_from = reading.gaps.unlisted_from;
  report_input(reading, false);
  findings_.segments.push_back(std::move(open));
  reading.open.reset();
}

void InputTracker::report_input(Reading& reading, bool has_ended) {
  const PlanStep& step = *reading.step;
  if (!step.own_file || !step.input) return;
  const TextPoint& end = reading.reached.point;
  if (end.bytes > reading.reported_to || !reading.is_file_reported) {
    reading.reported_to = std::max(reading.reported_to, end.bytes);
    InputText& text = findings_.inputs.emplace_back(*step.input);
    text.end = end;
    text.outline = reading.reached.outline;
  }
  const bool is_whole = has_ended && reading.after_last_gap <= end.bytes && !step.file.path.empty();
  if (!reading.is_file_reported) findings_.files.insert(findings_.files.end(), step.seen.begin(), step.seen.end());
  if (std::exchange(reading.is_file_reported, true) && !is_whole) return;
  // Most files end within the batch in which they start.
  if (findings_.files.empty() || findings_.files.back().path != step.own_file->path)
    findings_.files.push_back(*step.own_file);
  if (is_whole) findings_.files.back().end = end;
}

void InputTracker::finish_reading() {
  Reading& reading = readings_.back();
  if (reading.checks_passed < reading.step->checks.size() ||
      (reading.old_checks && !reading.old_checks->has_passed_all()))
    throw differs_from_plan(*reading.step);
  report_segment(reading);
  report_input(reading, true);
  readings_.pop_back();
}

void InputTracker::finish_inputs() {
  current_ = 0;
  while (!readings_.empty()) finish_reading();
}

Findings InputTracker::take() {
  for (Reading& reading : readings_) report_segment(reading);
  findings_.tables = tables;
  return std::exchange(findings_, {});
}

}  // namespace distributary
