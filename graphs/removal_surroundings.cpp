#include "graphs/removal_surroundings.h"

#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "engine/base/names.h"
#include "engine/json/settings_json.h"
#include "engine/removal/removals.h"
#include "engine/table/member_path.h"
#include "stages/flatten/flatten.h"

namespace distributary {
namespace {

FlatNamings::Naming naming_of(const FlattenStage& flatten) {
  const auto column_of = [&flatten](const Path& path) { return flatten.column_of(escaped_dotted(path)); };
  const std::string joined = column_of({"a", "b"});
  return {column_of, joined.substr(1, joined.size() - 2)};
}

void add_table_settings(const Json& manage_schema, Surroundings& surroundings) {
  std::vector<std::string> described = names_in(manage_schema["timestamp_column"]);
  for (const char* setting : {"column_types", "column_names"}) {
    for (const auto& [member, value] : manage_schema[setting].members()) described.push_back(member);
  }
  for (std::string& member : described) member = dotted(parse_path(member));
  surroundings.keys.push_back(
      {names_in(manage_schema["streams"]), names_in(manage_schema["primary_key"]), std::move(described)});
  if (const Json& chosen = manage_schema["column_names"]; !chosen.members().empty())
    surroundings.namings.later.push_back(
        {[chosen](const Path& path) { return chosen[escaped_dotted(path)].text(); }, ""});
}

// A member whose name another one had taken has a column that ends in the hash of its path.
void add_clash_column(const Removal& removal, Surroundings& surroundings) {
  const std::string column = dotted(removal.member);
  if (column.size() < 9 || column.find_last_not_of("0123456789abcdef") != column.size() - 9) return;
  const auto column_of = [column](const Path& path) {
    const std::string text = path_text(path);
    return column.ends_with(hash_suffix(twin_key(text))) || column.ends_with(hash_suffix('=' + text)) ? column : "";
  };
  surroundings.namings.later.push_back({column_of, ""});
}

}  // namespace

void surround_removals(const Setting& pipeline, Job& job) {
  for (size_t at = 0; at < job.stages.size(); ++at) {
    Removals* removals = job.stages[at].stage->removals();
    if (removals == nullptr) continue;
    Surroundings surroundings{std::span(job.stages).subspan(at), {}, {}};
    for (size_t other = 0; other < job.stages.size(); ++other) {
      if (const auto* flatten = dynamic_cast<const FlattenStage*>(job.stages[other].stage.get()))
        (other < at ? surroundings.namings.earlier : surroundings.namings.later).push_back(naming_of(*flatten));
    }
    surroundings.ends_in_tables = std::ranges::count(job.stages, "manage_schema", &PlacedStage::name) != 0;
    surroundings.infers_singer_streams = job.format == InputFormat::singer && job.missing_schema != nullptr;
    const Json settings = to_json(pipeline);
    for (const Json& stage : settings["stages"].items()) add_table_settings(stage["manage_schema"], surroundings);
    for (const Removal& removal : removals->all()) add_clash_column(removal, surroundings);
    removals->surround(std::move(surroundings));
  }
}

}  // namespace distributary
