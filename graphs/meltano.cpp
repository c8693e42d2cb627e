#include "graphs/meltano.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "engine/base/unicode.h"
#include "engine/json/json_file.h"
#include "engine/json/settings_json.h"

namespace distributary {
namespace {

struct MapperSetting {
  std::string_view name;
  Kind kind;
  std::string_view description;
};

constexpr std::array<MapperSetting, 8> mapper_settings{{
    {"stream_maps", Kind::object, "The maps, by stream name or glob"},
    {"stream_map_config", Kind::object, "What expressions see as `config`"},
    {"faker_config", Kind::object, "The `seed` of `fake`"},
    {"flattening_enabled", Kind::boolean, "Whether to flatten records and schemas"},
    {"flattening_max_depth", Kind::integer, "How many layers to open; required with flattening"},
    {"flattening_separator", Kind::string, "What joins the parts of a flat name; `__` by default"},
    {"flattening_max_key_length", Kind::integer, "The length from which flat names are abbreviated; 255 by default"},
    {"errors", Kind::object, "With `reject_file`, bad records go to that file instead of ending the run"},
}};

void put(Setting& map, Setting child, std::string_view key) {
  child.key = key;
  std::erase_if(map.children, [&](const Setting& earlier) { return earlier.key == child.key; });
  map.children.push_back(std::move(child));
}

void read_file(const std::string& path, Setting& config) {
  const Json json = read_json_file(path, "the config");
  if (!json.is(Kind::object))
    throw Error::configuration({"the config is not a JSON object", R"(write it as {"stream_maps": {...}})", path});
  for (const Setting& setting : to_setting(json, path).children) put(config, setting, setting.key);
}

// Meltano names the variables after the plugin, which may have kept the old mapper's name.
void read_environment(Setting& config) {
  for (const char* prefix : {"MELTANO_MAP_TRANSFORMER_", "DISTRIBUTARY_"}) {
    for (const MapperSetting& setting : mapper_settings) {
      std::string variable = prefix;
      std::ranges::transform(setting.name, std::back_inserter(variable), to_ascii_upper);
      const char* text = secure_getenv(variable.c_str());
      if (text == nullptr || *text == '\0') continue;
      const std::optional<Json> value = setting.kind == Kind::object || !is_utf8(text) ? Json::parse(text) : Json(text);
      if (!value) throw Error::configuration({"the variable is not valid JSON", "correct it", variable});
      put(config, to_setting(*value, variable), setting.name);
    }
  }
}

Setting map_of(const std::string& place) { return to_setting(Json::object(), place); }

// A stage whose settings are those of `config`, under new names.
Setting stage_from(Options& config, std::string_view name,
                   std::initializer_list<std::array<std::string_view, 2>> renamed) {
  Setting settings = map_of(config.place());
  for (const auto& [theirs, ours] : renamed) {
    if (config.has(theirs)) put(settings, *config.find(theirs), ours);
  }
  Setting stage = map_of(config.place());
  put(stage, std::move(settings), name);
  return stage;
}

bool asks_to_flatten(Options& config) {
  if (!config.flag("flattening_enabled").value_or(false)) return false;
  const int64_t depth = config.integer("flattening_max_depth", INT64_MIN).value_or(-1);
  if (depth == -1)
    config.refuse("flattening_max_depth", "flattening is enabled without a depth",
                  "set flattening_max_depth to 1 or more");
  return depth > 0;
}

}  // namespace

Setting mapper_pipeline(const std::vector<std::string>& configs) {
  if (configs.empty()) throw Error::configuration({"the mapper has no config", "name a JSON file, or ENV"});
  Setting merged = map_of(configs.back());
  for (const std::string& config : configs) {
    if (config != "ENV") read_file(config, merged);
  }
  if (std::ranges::count(configs, "ENV") != 0) read_environment(merged);

  OptionsReader reader;
  Options& config = reader.open(merged);
  config.excuse_other_keys();
  Setting stages = to_setting(Json::array(), config.place());
  stages.children.push_back(stage_from(
      config, "map",
      {{"stream_maps", "stream_maps"}, {"stream_map_config", "stream_map_config"}, {"faker_config", "faker_config"}}));
  put(stages.children[0].children[0], to_setting(Json::boolean(true), config.place()), "lazy");
  if (asks_to_flatten(config)) {
    stages.children.push_back(stage_from(config, "flatten",
                                         {{"flattening_max_depth", "max_depth"},
                                          {"flattening_separator", "separator"},
                                          {"flattening_max_key_length", "max_key_length"}}));
  }
  Setting pipeline = map_of(config.place());
  put(pipeline, std::move(stages), "stages");
  if (config.has("errors")) put(pipeline, *config.find("errors"), "errors");
  reader.finish();
  return pipeline;
}

Json about_mapper(const std::string& version) {
  Json properties = Json::object();
  for (const auto& [name, kind, description] : mapper_settings) {
    properties.set(name, Json::object({{"type", Json::array({name_of(kind), "null"})}, {"description", description}}));
  }
  return Json::object({{"name", "distributary"},
                       {"description", "A Singer mapper: stream maps, flattening, and splitting by record content."},
                       {"version", version},
                       {"sdk_version", Json()},
                       {"supported_python_versions", Json::array()},
                       {"capabilities", Json::array({"about", "stream-maps", "schema-flattening"})},
                       {"settings", Json::object({{"type", "object"},
                                                  {"properties", std::move(properties)},
                                                  {"required", Json::array({"stream_maps"})}})}});
}

std::string about_as_markdown(const Json& about) {
  std::string text = fmt::format("# {} {}\n\n{}\n\n## Capabilities\n\n", about["name"].text(), about["version"].text(),
                                 about["description"].text());
  for (const Json& capability : about["capabilities"].items()) text += fmt::format("* `{}`\n", capability.text());
  text += "\n## Settings\n\n| Setting | Description |\n|---|---|\n";
  for (const auto& [name, property] : about["settings"]["properties"].members())
    text += fmt::format("| `{}` | {} |\n", name, property["description"].text());
  return text;
}

}  // namespace distributary
