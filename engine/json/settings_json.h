// Between settings and JSON, keeping every digit.
#pragma once

#include <string>

#include "distributary/json.h"
#include "engine/base/options.h"

namespace distributary {

// An unquoted scalar is a number or a boolean if it reads as one.
[[nodiscard]] Json to_json(const Setting& setting);
// JSON has no positions, so each node's place is `name` and the path to it.
[[nodiscard]] Setting to_setting(const Json& json, const std::string& name, const std::string& path = {});

}  // namespace distributary
