// Tells each stage that removes members what the others call them, and which they need.
#pragma once

#include "engine/base/options.h"
#include "engine/flow/job.h"

namespace distributary {

// `job` is complete, and was built from `pipeline` without a mistake.
void surround_removals(const Setting& pipeline, Job& job);

}  // namespace distributary
