// manage_schema: gives each stream a table of typed columns that grows with its records, and fits each record to it.
// What no column can hold goes to `_unmapped_data`.
//
// Order: a table depends on every earlier record of its stream, so it is kept in a ledger.
#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>

#include "engine/base/options.h"
#include "engine/stage/stage.h"
#include "engine/table/store.h"

namespace distributary {

class ManageSchemaStage : public Stage {
 public:
  // Call it once, before the run. `store` is null unless the output is tables. `column_of` gives the flat name of a
  // member that the settings name.
  virtual void connect(std::shared_ptr<TableStore> store,
                       const std::function<std::string(const std::string&)>& column_of) = 0;
  // The flat names that `column_types` types as JSON.
  [[nodiscard]] virtual std::set<std::string> json_columns() const = 0;
};

[[nodiscard]] std::unique_ptr<Stage> make_manage_schema(Options& options);

}  // namespace distributary
