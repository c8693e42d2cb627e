// Between JSON Schemas and tables.
#pragma once

#include <optional>

#include "engine/schema/schema.h"
#include "engine/table/table.h"
#include "stages/manage_schema/settings.h"

namespace distributary {

// The type that a property of the schema `root` declares. Nothing if it allows only null.
[[nodiscard]] std::optional<ColumnType> declared_type(const Json& declared, const Json& root);

// The schema of records that were fitted to `table`.
[[nodiscard]] SchemaPtr schema_of(const TablePtr& table, const Schema& input, const ManageSettings& settings);

}  // namespace distributary
