#include "engine/removal/remover.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "engine/json/json_text.h"
#include "engine/json/tracking_event.h"

namespace distributary {

Remover::Remover(RemovalPlans& plans, RemovalChoice choice, const Stream& input, Stream& output)
    : plans_(plans), filter_(plans.filter(std::move(choice), *input.schema, output.name)) {
  output.schema = plans.pruned(filter_, output.schema);
  for (const Removal* removal : filter_.removals())
    watches_.push_back({removal->is_trusted ? nullptr : &plans.removals.audit().evidence(*removal, input, true)});
}

// One of Jitsu's or Segment's, as manage_schema tells them. In other records `messageId` is no key.
bool Remover::is_event(const Row& row) {
  for (const Cell& cell : Children(row.root())) {
    if (marks_tracking_event(cell.field->name, cell)) return true;
  }
  return false;
}

void Remover::start_epoch(Record& record) {
  epoch_ = record.epoch;
  if (is_settled_) return;
  is_settled_ = std::ranges::all_of(
      watches_, [](const Watch& watch) { return watch.evidence == nullptr || watch.evidence->is_settled; });
  const auto is_glob = [](const Removal* removal) { return removal->member_pattern->is_glob(); };
  opens_any_text_ =
      !plans_.removals.namings().earlier.empty() && (!is_settled_ || std::ranges::any_of(filter_.removals(), is_glob));
  for (uint32_t removal = 0; removal < watches_.size(); ++removal) {
    if (filter_.is_declared(removal) && must_report(removal))
      record.report(plans_.removals.audit().on_match(*watches_[removal].evidence, plans_.sink));
  }
}

// A pass over a chunk may rest on a wrong guess, so what it finds goes by way of the emitter.
bool Remover::must_report(uint32_t removal) {
  Watch& watch = watches_[removal];
  return std::exchange(watch.reported_in_epoch, epoch_) != epoch_ && watch.evidence != nullptr &&
         !watch.evidence->is_settled;
}

void Remover::note_matches(const Verdict& verdict, Record& record) {
  for (const uint32_t removal : verdict.matches) {
    if (must_report(removal)) record.report(plans_.removals.audit().on_match(*watches_[removal].evidence, plans_.sink));
  }
}

void Remover::note_matches_within(const Cell& container, Record& record) {
  if (!plans_.watches_any()) return;
  filter_.visit_within(container, [&](const Verdict& verdict) { note_matches(verdict, record); });
}

// Only now is it known that the record does not have the member itself too.
void Remover::report_suspects(Record& record) {
  Removals& removals = plans_.removals;
  for (const Verdict* suspect : suspects_) {
    for (const uint32_t removal : suspect->resembles) {
      if (!must_report(removal)) continue;
      Evidence& evidence = *watches_[removal].evidence;
      record.report(removals.audit().on_look_alike(evidence, plans_.sink, dotted(member_path(*suspect->field)),
                                                   removals.last_name(evidence.stream)));
    }
  }
}

Cell* Remover::sift(const Cell* value, Cell* out, Record& record) {
  const Verdict& verdict = filter_.verdict(*value->field);
  if (!is_settled_) {
    note_matches(verdict, record);
    if (verdict.drops) note_matches_within(*value, record);
    if (!verdict.resembles.empty()) suspects_.push_back(&verdict);
  }
  if (verdict.drops || (verdict.stays_only_in_events && !is_event_)) {
    ++edits_;
    return out;
  }
  if (value->extent != 1) return sift_container(value, out, record);
  *out = *value;
  if (may_hold_json(*out) && (verdict.opens_text || (opens_any_text_ && out->field->depth == 1)))
    sift_text(*out, record);
  return out + 1;
}

void Remover::sift_row(Record& record) {
  if (plans_.watches_any() || opens_any_text_)
    record.row.end_at(sift_container(record.row.begin(), record.row.begin(), record));
}

Cell* Remover::sift_container(const Cell* in, Cell* out, Record& record) {
  const uint64_t edits_before = edits_;
  const Cell* const end = in + in->extent;
  Cell& container = *out++ = *in++;
  while (in != end) {
    const Cell* const value = std::exchange(in, in + in->extent);
    if (concerns(*value)) [[unlikely]] {
      out = sift(value, out, record);
    } else if (value->extent == 1) {
      *out++ = *value;
    } else {
      out = out == value ? out + value->extent : std::copy(value, in, out);
    }
  }
  if (edits_ != edits_before) {
    container.extent = static_cast<uint32_t>(out - &container);
    container.text = nullptr;
  }
  return out;
}

void Remover::sift_text(Cell& text, Record& record) {
  Buffer json;
  Row row;
  if (!plans_.open_text(text, json, row)) return;
  const uint64_t edits_before = edits_;
  sift_container(row.begin(), row.begin(), record);
  if (edits_ == edits_before) return;
  Buffer edited;
  write_as_json_text(row.root(), edited);
  text = Cell::scalar(text.field, Kind::string, record.scratch.copy(edited.view()), true);
}

}  // namespace distributary
