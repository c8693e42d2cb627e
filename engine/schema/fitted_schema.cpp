#include "engine/schema/fitted_schema.h"

#include <algorithm>
#include <utility>

namespace distributary {
namespace {

void add_once(std::vector<Json>& list, const Json& item) {
  if (std::ranges::find(list, item) == list.end()) list.push_back(item);
}

Json without_type(Json property) {
  property.erase("type");
  return property;
}

// A schema that allows what either does.
Json either(const Json& earlier, const Json& later) {
  if (earlier.canonical() == later.canonical()) return earlier;
  if (earlier.find("type") != nullptr && later.find("type") != nullptr &&
      without_type(earlier) == without_type(later)) {
    Json types = Json::array();
    for (const Json* property : {&earlier, &later}) {
      for (const std::string& type : names_in((*property)["type"])) add_once(types.items(), type);
    }
    Json merged = earlier;
    merged.set("type", std::move(types));
    return merged;
  }
  Json branches =
      earlier.members().size() == 1 && earlier["anyOf"].is(Kind::array) ? earlier["anyOf"] : Json::array({earlier});
  add_once(branches.items(), later);
  constexpr size_t most_branches = 16;
  if (branches.items().size() > most_branches) {  // So many versions that only their types are worth keeping.
    return Json::object({{"type", type_list(allowed_kinds(Json::object({{"anyOf", std::move(branches)}})))}});
  }
  return Json::object({{"anyOf", std::move(branches)}});
}

}  // namespace

void FittedSchema::add_version(const SchemaPtr& schema) {
  // An inferred schema only ever widens, so its latest version fits everything.
  if (latest_ && schema->knowledge() != Schema::Knowledge::inferred &&
      schema->value_fingerprint() != latest_->value_fingerprint()) {
    merge(*latest_);
    merge(*schema);
  }
  latest_ = schema;
}

void FittedSchema::merge(const Schema& version) {
  if (!versions_.insert(version.value_fingerprint()).second) return;
  const Json& later = version.body();
  for (const Json::Member& property : later["properties"].members()) {
    Property& known = declared_.try_emplace(property.name, Property{declared_.size()}).first->second;
    if (++known.versions == 1) {
      properties_.members().push_back(property);
    } else {
      Json& merged = properties_.members()[known.position].value;
      merged = either(merged, property.value);
    }
  }

  if (versions_.size() == 1) keywords_ = later;
  const auto differs = [&](std::string_view keyword) { return keywords_[keyword] != later[keyword]; };
  definitions_differ_ = definitions_differ_ || differs("definitions") || differs("$defs");
  if (differs("patternProperties")) keywords_.erase("additionalProperties");
  Json required = keywords_["required"];
  std::erase_if(required.items(),
                [&](const Json& name) { return std::ranges::count(later["required"].items(), name) == 0; });
  std::erase_if(keywords_.members(), [&](const Json::Member& keyword) {
    return keyword.name == "properties" || keyword.value != later[keyword.name];
  });
  if (!required.items().empty()) keywords_.set("required", std::move(required));
}

Json FittedSchema::build() const {
  if (sole() != nullptr) return latest_->body();
  Json fitted = keywords_;
  for (Json::Member& property : fitted.set("properties", properties_).members()) {
    const bool came_undeclared = undeclared_.size() > most_undeclared
                                     ? declared_.at(property.name).versions < versions_.size()
                                     : undeclared_.contains(property.name);
    if (came_undeclared || (definitions_differ_ && has_reference(property.value))) property.value = Json::object();
  }
  return fitted;
}

}  // namespace distributary
