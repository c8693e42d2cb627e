#include "engine/schema/outline.h"

#include <algorithm>

#include "engine/schema/schema.h"

namespace distributary {

void Outline::add(const Json& schema) {
  std::vector<const Json*> followed{&schema};
  add(schema, followed, false);
}

void Outline::add(const Json& schema, std::vector<const Json*>& followed, bool of_elements) {
  lists_members_ = lists_members_ || schema["properties"].is(Kind::object);
  for (const auto& [name, property] : schema["properties"].members()) {
    const auto [position, is_new] = positions_.emplace(name, members_.size());
    if (is_new) members_.emplace_back().name_ = name;
    Outline& member = members_[position->second];
    member.in_elements_ = member.in_elements_ && of_elements;
    member.add(property, followed, false);
  }
  for (const Json& name : schema["required"].items()) required_.insert(name.text());
  for (const char* keyword : {"allOf", "anyOf", "oneOf"}) {
    for (const Json& branch : schema[keyword].items()) add(branch, followed, of_elements);
  }
  for (const char* keyword : {"items", "prefixItems"}) {
    if (schema[keyword].is(Kind::object)) add(schema[keyword], followed, true);
    for (const Json& element : schema[keyword].items()) add(element, followed, true);
  }

  // Definitions that refer to each other spell out a tree that grows exponentially with its depth.
  constexpr size_t most_nested_references = 4;
  const Json* target = referent(*followed.front(), schema["$ref"]);
  if (target == nullptr || followed.size() > most_nested_references || std::ranges::count(followed, target) != 0)
    return;
  followed.push_back(target);
  add(*target, followed, of_elements);
  followed.pop_back();
}

const Outline* Outline::member(std::string_view name) const {
  const auto position = positions_.find(name);
  return position == positions_.end() ? nullptr : &members_[position->second];
}

const Outline* Outline::find(std::span<const std::string> path) const {
  if (path.empty()) return this;
  const Outline* first = member(path.front());
  return first == nullptr ? nullptr : first->find(path.subspan(1));
}

void Outline::visit(const Visit& visitor) const {
  Path path;
  visit(visitor, path);
}

void Outline::visit(const Visit& visitor, Path& path) const {
  for (const Outline& member : members_) {
    path.push_back(member.name_);
    if (visitor(path, member)) member.visit(visitor, path);
    path.pop_back();
  }
}

}  // namespace distributary
