#pragma once

#include <string>
#include <string_view>

namespace distributary {

// The same JSON, with a `\u` escape for each character outside ASCII, so that any encoding holds it.
[[nodiscard]] std::string as_ascii_json(std::string_view json);

}  // namespace distributary
