#include "graphs/table_stages.h"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "stages/flatten/flatten.h"
#include "stages/manage_schema/manage_schema.h"

namespace distributary {
namespace {

bool manages(const PlacedStage& placed) { return placed.name == "manage_schema"; }
bool flattens(const PlacedStage& placed) { return placed.name == "flatten"; }

// The streams that any manage_schema is for; empty for all.
std::vector<std::string> managed_streams(const std::vector<PlacedStage>& stages) {
  std::vector<std::string> streams;
  for (const PlacedStage& placed : stages) {
    if (!manages(placed)) continue;
    if (placed.streams.empty()) return {};
    streams.insert(streams.end(), placed.streams.begin(), placed.streams.end());
  }
  return streams;
}

}  // namespace

void complete_table_stages(Options& root, Job& job) {
  std::vector<PlacedStage>& stages = job.stages;
  const std::shared_ptr<TableStore> store = job.sink ? job.sink->tables() : nullptr;
  const auto manages_all = [](const PlacedStage& placed) { return manages(placed) && placed.streams.empty(); };
  if (store && std::ranges::none_of(stages, manages_all))
    stages.push_back({make_manage_schema(root.empty_section(root.place())), "manage_schema", root.place(), {}});
  const auto first = std::ranges::find_if(stages, manages);
  if (first == stages.end()) return;
  if (const auto late = std::find_if_not(first, stages.end(), manages); late != stages.end()) {
    root.refuse({late->name + " follows manage_schema, which must come last", "move it up", late->place});
    return;
  }
  const auto flattens_all = [&](const PlacedStage& placed) {
    return flattens(placed) && placed.rider == nullptr &&
           (placed.streams.empty() || placed.streams == managed_streams(stages));
  };
  if (std::ranges::none_of(stages, flattens_all))
    stages.insert(first, {make_snake_flatten(), "flatten", first->place, managed_streams(stages)});

  std::vector<PlacedStage*> flatteners;
  std::vector<FlatNamer> namers;
  for (PlacedStage& placed : stages) {
    if (!flattens(placed)) continue;
    auto* flatten = static_cast<FlattenStage*>(flatteners.emplace_back(&placed)->stage.get());
    flatten->set_number(namers.size());
    namers.emplace_back([flatten](const std::string& member) { return flatten->column_of(member); });
  }
  std::vector<std::set<std::string>> json_columns(flatteners.size());
  for (const PlacedStage& placed : stages) {
    if (!manages(placed)) continue;
    auto& manager = static_cast<ManageSchemaStage&>(*placed.stage);
    manager.connect(store, namers);
    for (size_t at = 0; at < flatteners.size(); ++at) json_columns[at].merge(manager.json_columns(at));
  }
  // A stream that is flattened and not managed must still fit its schema, so that flatten stays strict.
  const std::vector<std::string> managed = managed_streams(stages);
  const auto is_managed = [&](const std::string& pattern) { return std::ranges::count(managed, pattern) != 0; };
  for (size_t at = 0; at < flatteners.size(); ++at) {
    const std::vector<std::string>& streams = flatteners[at]->streams;
    if (managed.empty() || (!streams.empty() && std::ranges::all_of(streams, is_managed)))
      static_cast<FlattenStage&>(*flatteners[at]->stage).feed_tables(json_columns[at]);
  }
}

}  // namespace distributary
