// Between JSON Schemas and tables.
#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "engine/schema/schema.h"
#include "engine/table/table.h"
#include "stages/manage_schema/settings.h"

namespace distributary {

// What a flattened stream's SCHEMA asks of its table.
struct Declared {
  Declared(const Schema& schema, const ManageSettings& settings);

  std::vector<Column> columns;
  std::unordered_set<std::string> integers;  // These do not widen.
  std::vector<std::string> key;
};

// The schema of records that were fitted to `table`.
[[nodiscard]] SchemaPtr schema_of(const TablePtr& table, const Schema& input, const ManageSettings& settings);

}  // namespace distributary
