#include "graphs/repeat_settings.h"

#include <fcntl.h>

#include <algorithm>
#include <filesystem>

#include "engine/base/hash.h"
#include "engine/io/file.h"
#include "engine/json/settings_json.h"

namespace distributary {
namespace {

bool names_a_key(const Json& settings) {
  const auto is_key = [](const Json::Member& member) {
    const bool is_empty = member.value.is(Kind::null) || (member.value.is(Kind::array) && member.value.items().empty());
    return member.name == "primary_key" || member.name == "key_properties" ? !is_empty : names_a_key(member.value);
  };
  return std::ranges::any_of(settings.members(), is_key) || std::ranges::any_of(settings.items(), names_a_key);
}

}  // namespace

void read_repeat_rules(Options& input, Job& job) {
  job.load_rules.on_copy = input.choice<OnRepeat>("on_copy", on_repeat_names);
  job.load_rules.on_edit = input.choice<OnRepeat>("on_edit", on_repeat_names);
}

void fingerprint_stages(const Setting& pipeline, Job& job) {
  if (!job.sink->tables()) return;
  const Json settings = to_json(pipeline);
  Json input = settings["input"].is(Kind::object) ? settings["input"] : Json::object();
  input.erase("on_copy");
  input.erase("on_edit");
  input.set("format", input_format_names[static_cast<size_t>(job.format)]);
  const Json shaping = Json::array({std::move(input), Json::array(settings["stages"].items())});
  std::string text = shaping.canonical();
  for (const PlacedStage& placed : job.stages) {
    for (const std::string& path : placed.stage->files_read()) {
      std::error_code absent;  // The stage says so itself.
      if (std::filesystem::is_regular_file(path, absent)) text += File(path, O_RDONLY).read_all();
    }
  }
  job.load_rules.stages = std::max<uint64_t>(hash_of(text), 1);
  job.load_rules.names_key = names_a_key(shaping);
}

}  // namespace distributary
