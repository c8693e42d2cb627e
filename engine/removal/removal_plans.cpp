#include "engine/removal/removal_plans.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/hash.h"
#include "engine/base/unicode.h"
#include "engine/json/strings.h"

namespace distributary {
namespace {

uint64_t fingerprint_of(const RemovalChoice& choice) {
  std::string text;
  for (const auto* removals : {&choice.removals, &choice.later}) {
    for (const void* removal : *removals) text += fmt::format("{}", removal);
    text += ';';
  }
  for (const auto* names : {&choice.kept, &choice.named, &choice.key_columns, &choice.described}) {
    for (const std::string& name : *names) text += quote(name);
    text += ';';
  }
  return hash_of(text);
}

// The hash of its path, in which all names with a digit count as one, unless a tap may have joined them from several.
uint64_t shape_of(const Field& field) {
  if (field.parent == nullptr) return 0;
  const std::string_view name = field.name;
  const bool is_numbered = std::ranges::any_of(name, is_ascii_digit) && name.find('.') == std::string_view::npos &&
                           name.find("__") == std::string_view::npos;
  return 0x9E3779B97F4A7C15 * shape_of(*field.parent) + (is_numbered ? 1 : field.name_hash + 2);
}

}  // namespace

bool RemovalPlans::must_watch(const Field& field) const {
  const SpelledPath member(field, removals.namings());
  return removals.may_concern(member) || std::ranges::any_of(also_watched_, [&](const Removal* removal) {
           return removal->member_pattern->compare(member) >= Likeness::other_spelling;
         });
}

void RemovalPlans::watch_the_rest() {
  for (; looked_at_ != fields.size(); ++looked_at_) {
    Field& field = fields[looked_at_];
    if (field.parent == nullptr || is_element(field)) continue;
    const uint64_t shape = shape_of(field);
    if (unwatched_shapes_.contains(shape)) continue;
    if (!must_watch(field)) {
      if (removals.ignores_numbered_names()) unwatched_shapes_.insert(shape);
      continue;
    }
    watches_any_ = true;
    for (Field* around = &field; around != nullptr; around = around->parent) around->is_watched = true;
  }
}

void RemovalPlans::also_watch(const Removal& removal) {
  if (std::ranges::count(also_watched_, &removal) != 0) return;
  also_watched_.push_back(&removal);
  unwatched_shapes_.clear();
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
