// The Meltano mapper: its settings become an ordinary pipeline of `map` and `flatten`.
#pragma once

#include <string>
#include <vector>

#include "distributary/json.h"
#include "engine/base/options.h"

namespace distributary {

// Each of `configs` is a JSON file, or `ENV` for the environment. Later top-level keys win, and the environment last.
[[nodiscard]] Setting mapper_pipeline(const std::vector<std::string>& configs);

// What `--about` prints.
[[nodiscard]] Json about_mapper(const std::string& version);
[[nodiscard]] std::string about_as_markdown(const Json& about);

}  // namespace distributary
