// A Delta schema as Unity Catalog's columns.
#pragma once

#include "distributary/json.h"

namespace distributary::delta {

// Takes the value of a `metaData` action.
[[nodiscard]] Json unity_columns(const Json& metadata);
// Overlooks how a server respells columns.
[[nodiscard]] bool same_columns(const Json& left, const Json& right);

}  // namespace distributary::delta
