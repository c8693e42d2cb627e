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
  RemovalPlans* const plans = binding.removal_plans;
  if (!new_name) {
    if (plans != nullptr) guard_.emplace(*plans, stream, std::vector<Miss>());
    return;
  }
  arrival_->declared.add(stream.schema->body());
  std::unique_ptr<MemberRules> rules = selection.rules_for(stream.name, *stream.schema);
  warnings_ = rules->warnings();
  RemovalChoice excluded = rules->removals();

  Stream selected = stream;
  selected.name = *new_name;
  selected.schema = pruner_.emplace(std::move(rules), stream.schema, arrival_->declared, sought_).schema();
  reads_batches_ = !pruner_->can_be_skipped() || !excluded.removals.empty();
  if (plans != nullptr) {
    const auto is_named = [&](const Removal& removal) { return selection.tells_apart(stream.name, removal); };
    guard_.emplace(*plans, stream, plans->removals.misses(stream, is_named), excluded.named);
    reads_batches_ = reads_batches_ || guard_->inspects();
    if (!excluded.removals.empty()) remover_.emplace(*plans, std::move(excluded), stream, selected);
  }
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
  prune(record, *pruner_);
  return onward_->push(record);
}

inline void SelectStep::prune(Record& record, Pruner& pruner) {
  if (remover_) {
    remover_->start(record);
    if (pruner.has_work()) remover_->observe(record.row.root(), record);
  }
  pruner.prune(record);
  if (remover_) {
    remover_->sift_row(record);
    remover_->finish(record);
  }
  if (guard_) guard_->inspect(record);
}

Outcome SelectStep::apply_first_of_epoch(Record& record) {
  announce(record);  // A stream that is derived, or has no SCHEMA, is never declared.
  if (guard_) guard_->arrive(record);
  if (!pruner_ || !onward_) return Outcome::filtered;
  const bool may_be_first = sought_ != nullptr && !sought_->had_record;
  std::vector<std::string> names = may_be_first ? record.row.names() : std::vector<std::string>();
  prune(record, *pruner_);
  if (may_be_first)
    record.report(Checkpoint{[stream = sought_, names = std::move(names)] { stream->note_first_record(names); }});
  return onward_->push(record);
}

void SelectStep::declare(Record& record) {
  announce(record);
  if (guard_) guard_->declare(record);
  if (remover_) remover_->declare(record);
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
