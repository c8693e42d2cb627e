// Describes an archive as a Singer catalog, which the select stage takes back.
#pragma once

#include <string>
#include <vector>

#include "distributary/inputs.h"
#include "distributary/json.h"
#include "engine/flow/job.h"

namespace distributary {

// `inputs` are as in RunRequest. Throws an Error at the first bad line.
[[nodiscard]] Json discover(const std::vector<InputItem>& inputs, InputFormat format, const RunControls& controls);

}  // namespace distributary
