#include "stages/select/pruner.h"

#include <algorithm>
#include <utility>

#include "engine/schema/schema_editor.h"

namespace distributary {
namespace {

[[gnu::cold, gnu::noinline]] void report_found(SoughtProperty& property, const Record& record) {
  record.report(Checkpoint{[&property] { property.found = true; }});
}

}  // namespace

Pruner::Pruner(std::unique_ptr<MemberRules> rules, const SchemaPtr& schema, const Outline& declared,
               SoughtStream* sought)
    : rules_(std::move(rules)), sought_(sought), schema_(schema) {
  const Member root{.path = {}, .declared = &declared};
  std::vector<Path> dropped;
  find_dropped(root, dropped);
  for (const char* list : {"key_properties", "bookmark_properties"}) {
    for (const std::string& name : names_in(schema->message()[list])) {
      if (!rules_->keeps(root.child(name, false))) dropped.push_back({name});
    }
  }
  if (!dropped.empty()) {
    SchemaEditor editor(*schema);
    for (const Path& path : dropped) editor.remove_through_arrays(path);
    schema_ = editor.finish();
  }

  can_be_skipped_ = dropped.empty() && !rules_->may_drop_undeclared_within({});
  if (sought != nullptr) {
    for (const auto& [path, property] : sought->properties) paths_to_visit_.insert(path);
    declared.visit([&](const Path& path, const Outline& /*member*/) {
      paths_to_visit_.erase(comparable(path));
      return true;
    });
    can_be_skipped_ = can_be_skipped_ && std::ranges::all_of(paths_to_visit_, [&](const std::string& path) {
                        return sought->properties.at(path).demand.strength == Demand::Strength::sometime;
                      });
  }
  for (const Path& path : dropped) paths_to_visit_.insert(comparable(path));
  if (!can_be_skipped_ || !paths_to_visit_.empty()) root_ = std::make_unique<Scope>(root, false);
}

void Pruner::find_dropped(const Member& parent, std::vector<Path>& dropped) const {
  for (const Outline& declared : parent.declared->members()) {
    const Member member = parent.child(declared.name(), declared.in_elements());
    rules_->keeps(member) ? find_dropped(member, dropped) : dropped.push_back(member.path);
  }
  for (const std::string& name : parent.declared->required()) {
    const Member member = parent.child(name, false);
    if (member.declared == nullptr && !rules_->keeps(member)) dropped.push_back(member.path);
  }
}

bool Pruner::has_work_within(const Path& path) const {
  const std::string prefix = comparable(path) + '.';
  const auto next = paths_to_visit_.lower_bound(prefix);
  return (next != paths_to_visit_.end() && next->starts_with(prefix)) || rules_->may_drop_undeclared_within(path);
}

Pruner::Plan Pruner::make_plan(const Scope& scope, Kind container, const Field& field) const {
  if (container == Kind::array) return {.inside = std::make_unique<Scope>(scope.owner, true)};
  Member member = scope.owner.child(field.name, scope.in_array);
  Plan plan{.keep = rules_->keeps(member)};
  if (sought_ != nullptr && member.declared == nullptr) {
    const auto property = sought_->properties.find(comparable(member.path));
    if (property != sought_->properties.end()) plan.sought = &property->second;
  }
  if (has_work_within(member.path)) plan.inside = std::make_unique<Scope>(std::move(member), false);
  return plan;
}

Cell* Pruner::compact(const Cell* in, Cell* out, Scope& scope, Record& record) {
  const Cell* const end = in + in->extent;
  Cell& container = *out++ = *in++;
  while (in != end) {
    Plan& plan =
        scope.plans.at(in->field, [&](const Field* field) { return make_plan(scope, container.kind, *field); });
    if (plan.sought != nullptr && !plan.sought->found.load(std::memory_order_relaxed)) [[unlikely]] {
      if (std::exchange(plan.reported_in_epoch, record.epoch) != record.epoch) report_found(*plan.sought, record);
    }
    const Cell* const value = std::exchange(in, in + in->extent);
    if (value->extent == 1) [[likely]] {
      if (plan.keep) *out++ = *value;
    } else if (plan.inside) {
      Cell* const kept_end = compact(value, out, *plan.inside, record);
      if (plan.keep) out = kept_end;
    } else if (plan.keep) {
      out = out == value ? out + value->extent : std::copy(value, in, out);
    }
  }
  if (const auto extent = static_cast<uint32_t>(out - &container); extent != container.extent) {
    container.extent = extent;
    container.text = nullptr;
  }
  return out;
}

}  // namespace distributary
