// Describes an archive as a Singer catalog, which the select stage takes back.
#pragma once

#include <string>
#include <vector>

#include "engine/flow/job.h"
#include "engine/json/json.h"

namespace distributary {

// `inputs` are as in RunRequest. Throws an Error at the first bad line.
[[nodiscard]] Json discover(const std::vector<std::string>& inputs, InputFormat format, const RunControls& controls);

}  // namespace distributary
