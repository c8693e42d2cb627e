#include "engine/stage/lineage.h"

#include <utility>

namespace distributary {

Lineage Lineage::of(const Stream& stream) {
  Lineage lineage{stream.name, stream.source};
  for (const Origin* origin = stream.origin.get(); origin != nullptr; origin = origin->previous.get())
    lineage.splits.insert(lineage.splits.begin(), {origin->deriver->name_template(), origin->parent, origin->name});
  return lineage;
}

Lineage Lineage::from(const Json& json) {
  Lineage lineage{json["stream"].text(), json["source"].text()};
  for (const Json& split : json["splits"].items())
    lineage.splits.push_back({split["template"].text(), split["parent"].text(), split["name"].text()});
  return lineage;
}

Json Lineage::json() const {
  Json listed = Json::array();
  for (const auto& [name_template, parent, name] : splits)
    listed.items().push_back(Json::object({{"template", name_template}, {"parent", parent}, {"name", name}}));
  return Json::object({{"stream", stream}, {"source", source}, {"splits", std::move(listed)}});
}

}  // namespace distributary
