#include "engine/schema/fitted_schema.h"

#include <algorithm>
#include <unordered_map>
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
  return Json::object({{"anyOf", std::move(branches)}});
}

bool has_reference(const Json& schema) {
  return schema.find("$ref") != nullptr || std::ranges::any_of(schema.items(), has_reference) ||
         std::ranges::any_of(schema.members(), has_reference, &Json::Member::value);
}

Json merge(const Json& earlier, const Json& later) {
  Json properties = earlier["properties"].is(Kind::object) ? earlier["properties"] : Json::object();
  std::unordered_map<std::string, size_t> positions;
  for (const Json::Member& property : properties.members()) positions.emplace(property.name, positions.size());
  for (const Json::Member& property : later["properties"].members()) {
    if (const auto known = positions.find(property.name); known != positions.end()) {
      Json& merged = properties.members()[known->second].value;
      merged = either(merged, property.value);
    } else {
      properties.members().push_back(property);
    }
  }
  if (earlier["definitions"] != later["definitions"] || earlier["$defs"] != later["$defs"]) {
    for (Json::Member& property : properties.members()) {
      if (has_reference(property.value)) property.value = Json::object();
    }
  }

  Json merged = Json::object();
  for (const Json::Member& keyword : earlier.members()) {
    if (keyword.name != "properties" && keyword.value == later[keyword.name]) merged.members().push_back(keyword);
  }
  if (earlier["patternProperties"] != later["patternProperties"]) merged.erase("additionalProperties");
  Json required = earlier["required"];
  std::erase_if(required.items(),
                [&](const Json& name) { return std::ranges::count(later["required"].items(), name) == 0; });
  if (!required.items().empty()) merged.set("required", std::move(required));
  merged.set("properties", std::move(properties));
  return merged;
}

}  // namespace

void FittedSchema::add_version(const SchemaPtr& schema) {
  // An inferred schema only ever widens, so its latest version fits everything.
  const bool only_widens = schema->knowledge() == Schema::Knowledge::inferred;
  if (latest_ && !only_widens) {
    versions_.insert(latest_->value_fingerprint());
    if (!versions_.contains(schema->value_fingerprint()))
      merged_ = merge(sole() != nullptr ? latest_->body() : merged_, schema->body());
  }
  latest_ = schema;
}

Json FittedSchema::build() const {
  if (sole() != nullptr) return latest_->body();
  Json fitted = merged_;
  for (Json::Member& property : fitted.find("properties")->members()) {
    if (undeclared_.contains(property.name)) property.value = Json::object();
  }
  return fitted;
}

}  // namespace distributary
