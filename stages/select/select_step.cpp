#include "stages/select/select_step.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/json/strings.h"

namespace distributary {

SelectStep::SelectStep(const Selection& selection, const std::optional<std::string>& new_name, Audit& audit,
                       const Binding& binding)
    : audit_(audit), sought_(audit.sought(binding.stream.name)) {
  const Stream& stream = binding.stream;
  arrival_->stream = stream.name;
  if (!new_name) return;
  arrival_->declared.add(stream.schema->body());
  std::unique_ptr<MemberRules> rules = selection.rules_for(stream.name, *stream.schema);
  warnings_ = rules->warnings();

  Stream selected = stream;
  selected.name = *new_name;
  selected.schema = pruner_.emplace(std::move(rules), stream.schema, arrival_->declared, sought_).schema();
  const std::vector<std::string> keys_left = selected.schema->keys();
  for (const std::string& key : stream.schema->keys()) {
    if (std::ranges::count(keys_left, key) != 0) continue;
    warnings_.push_back(
        {fmt::format("the key {} of stream {} is not selected, so targets will {}", quote(key), quote(stream.name),
                     keys_left.empty() ? "not merge its rows" : "merge rows that differ only in it"),
         "keep it in the catalog if that is not wanted"});
  }
  onward_ = binding.route_onward(std::move(selected));
}

Outcome SelectStep::apply(Record& record) {
  if (std::exchange(epoch_, record.epoch) != record.epoch) [[unlikely]]
    return apply_first_of_epoch(record);
  if (!pruner_ || !onward_) return Outcome::filtered;
  pruner_->prune(record);
  return onward_->push(record);
}

Outcome SelectStep::apply_first_of_epoch(Record& record) {
  announce(record);  // A stream that is derived, or has no SCHEMA, is never declared.
  if (!pruner_ || !onward_) return Outcome::filtered;
  const bool may_be_first = sought_ != nullptr && !sought_->had_record;
  std::vector<std::string> names = may_be_first ? record.row.names() : std::vector<std::string>();
  pruner_->prune(record);
  if (may_be_first)
    record.report(Checkpoint{[stream = sought_, names = std::move(names)] { stream->note_first_record(names); }});
  return onward_->push(record);
}

void SelectStep::declare(Record& record) {
  announce(record);
  Step::declare(record);
}

void SelectStep::announce(const Record& record) const {
  for (const Problem& warning : warnings_) record.report(Warning{warning});
  if (arrival_->noted) return;
  record.report(Checkpoint{[&audit = audit_, arrival = arrival_, selected = onward_.has_value()] {
    if (!arrival->noted.exchange(true)) audit.note_stream(arrival->stream, selected, arrival->declared);
  }});
}

}  // namespace distributary
