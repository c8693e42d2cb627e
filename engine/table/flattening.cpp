#include "engine/table/flattening.h"

#include <utility>

#include "engine/table/member_path.h"

namespace distributary {

Flattening::Flattening(const Schema& schema) {
  const Json& json = schema.traits().flattening;
  stage = static_cast<size_t>(json["stage"].to_integer().value_or(0));
  for (const auto& [name, source] : json["sources"].members())
    add_source(name, {source.items()[0].text(), source.items()[1]});
  for (const auto& [name, paths] : json["keys"].members()) keys_[name] = names_in(paths);
}

void Flattening::add_source(const std::string& name, Source source) {
  std::vector<Source>& sources = sources_[name];
  if (sources.empty()) source.property = Json();  // Later stages may change it.
  sources.push_back(std::move(source));
}

Json Flattening::json() const {
  Json sources = Json::object();
  for (const auto& [name, namesakes] : sources_) {
    for (const Source& source : namesakes)
      sources.members().push_back({name, Json::array({source.path, source.property})});
  }
  Json keys = Json::object();
  for (const auto& [name, paths] : keys_) keys.set(name, list_of(paths));
  Json json = Json::object({{"stage", stage}, {"keys", std::move(keys)}});
  json.set("sources", std::move(sources));
  return json;
}

std::vector<Flattening::Source> Flattening::sources_of(const std::string& name, const Json& property) const {
  const auto known = sources_.find(name);
  std::vector<Source> sources = known != sources_.end() ? known->second : std::vector<Source>{{path_text({name}), {}}};
  sources[0].property = property;
  return sources;
}

std::vector<std::string> Flattening::key_paths(const Schema& schema) const {
  std::vector<std::string> paths;
  std::map<std::string, size_t> uses;
  for (const std::string& name : schema.keys()) {
    const auto known = keys_.find(name);
    const size_t use = uses[name]++;
    paths.push_back(known != keys_.end() && use < known->second.size() ? known->second[use]
                                                                       : sources_of(name, {})[0].path);
  }
  return paths;
}

}  // namespace distributary
