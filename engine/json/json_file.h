#pragma once

#include <string>
#include <string_view>

#include "distributary/json.h"

namespace distributary {

// Reads a JSON file that a person may have edited. `what` names it in errors, as in "the catalog".
// Throws a configuration Error, with the position of a syntax error.
[[nodiscard]] Json read_json_file(const std::string& path, std::string_view what);

}  // namespace distributary
