// Reads YAML, and so JSON, into settings that know their positions. `${VAR}` in a value reads the environment.
#pragma once

#include <string>

#include "distributary/json.h"
#include "engine/base/options.h"

namespace distributary {

// `name` is what positions call the text. Throws a configuration Error.
[[nodiscard]] Setting parse_settings(const std::string& text, const std::string& name);
[[nodiscard]] Setting settings_from(const Json& json, const std::string& name);

}  // namespace distributary
