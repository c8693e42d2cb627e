// manage_schema: gives each stream a table of typed columns that grows with its records, and fits each record to it.
// What no column can hold goes to `_unmapped_data`.
//
// Order: a table depends on every earlier record of its stream, so it is kept in a ledger.
#pragma once

#include <cstddef>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "engine/base/options.h"
#include "engine/stage/stage.h"
#include "engine/table/store.h"
#include "stages/manage_schema/settings.h"

namespace distributary {

class ManageSchemaStage : public Stage {
 public:
  // Call it once, before the run. `store` is null unless the output is tables. There is a namer for each flatten.
  virtual void connect(std::shared_ptr<TableStore> store, std::vector<FlatNamer> flat_namers) = 0;
  // The names, as that flatten makes them, that `column_types` types as JSON.
  [[nodiscard]] virtual std::set<std::string> json_columns(size_t flatten) const = 0;
};

[[nodiscard]] std::unique_ptr<Stage> make_manage_schema(Options& options);

}  // namespace distributary
