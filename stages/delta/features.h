// Which of the Delta protocol's features we can honour.
#pragma once

#include <string>

#include "distributary/error.h"
#include "distributary/json.h"

namespace distributary::delta {

// Throws, naming the feature, unless rows may be added to this table.
void check_writable(const Json& protocol, const Json& metadata, const std::string& table);
// The same, for removing or rewriting rows.
void check_rows_removable(const Json& metadata, const std::string& table);

}  // namespace distributary::delta
