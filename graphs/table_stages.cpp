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
  if (std::ranges::none_of(stages, flattens))
    stages.insert(first, {make_snake_flatten(), "flatten", first->place, managed_streams(stages)});

  std::vector<FlattenStage*> flatteners;
  for (const PlacedStage& placed : stages) {
    if (flattens(placed)) flatteners.push_back(static_cast<FlattenStage*>(placed.stage.get()));
  }
  std::set<std::string> json_columns;
  for (const PlacedStage& placed : stages) {
    if (!manages(placed)) continue;
    auto& manager = static_cast<ManageSchemaStage&>(*placed.stage);
    manager.connect(store, [&](const std::string& member) { return flatteners.back()->column_of(member); });
    json_columns.merge(manager.json_columns());
  }
  // A stream that is flattened and not managed must still fit its schema, so that flatten stays strict.
  const std::vector<std::string> managed = managed_streams(stages);
  for (const PlacedStage& placed : stages) {
    if (flattens(placed) && (managed.empty() || placed.streams == managed))
      static_cast<FlattenStage&>(*placed.stage).feed_tables(json_columns);
  }
}

}  // namespace distributary
