#include "engine/removal/removal_plans.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/hash.h"
#include "engine/json/strings.h"

namespace distributary {
namespace {

uint64_t fingerprint_of(const RemovalChoice& choice) {
  std::string text;
  for (const auto* removals : {&choice.removals, &choice.later}) {
    for (const void* removal : *removals) text += fmt::format("{}", removal);
    text += ';';
  }
  for (const auto* names : {&choice.kept, &choice.named, &choice.key_columns}) {
    for (const std::string& name : *names) text += quote(name);
    text += ';';
  }
  return hash_of(text);
}

}  // namespace

void RemovalPlans::watch_the_rest() {
  for (; looked_at_ != fields.size(); ++looked_at_) {
    Field& field = fields[looked_at_];
    if (field.parent == nullptr || is_element(field)) continue;
    const SpelledPath member(field, removals.namings());
    const auto matches = [&](const Removal* removal) {
      return removal->member_pattern->compare(member) >= Likeness::other_spelling;
    };
    if (!removals.may_concern(member) && std::ranges::none_of(also_watched_, matches)) continue;
    watches_any_ = true;
    for (Field* around = &field; around != nullptr; around = around->parent) around->is_watched = true;
  }
}

void RemovalPlans::also_watch(const Removal& removal) {
  if (std::ranges::count(also_watched_, &removal) != 0) return;
  also_watched_.push_back(&removal);
  looked_at_ = 0;
}

MemberFilter& RemovalPlans::filter(RemovalChoice choice, const Schema& input, const std::string& leaves_as) {
  removals.add_later_settings(leaves_as, choice);
  const std::pair key(fingerprint_of(choice), input.fingerprint());
  return filters_.try_emplace(key, std::move(choice), removals.namings(), input).first->second;
}

const SchemaPtr& RemovalPlans::pruned(const MemberFilter& filter, const SchemaPtr& schema) {
  SchemaPtr& known = pruned_[{&filter, schema->fingerprint()}];
  if (!known) known = filter.pruned(schema);
  return known;
}

bool RemovalPlans::open_text(const Cell& text, Buffer& json, Row& row) {
  Field* field = text_root_;
  for (const std::string& name : member_path(*text.field)) field = fields.member(field, name);
  std::string decoded;
  const bool is_json = scanner_.document(text.string(decoded), json, field, row);
  watch_new_fields();
  return is_json;
}

}  // namespace distributary
