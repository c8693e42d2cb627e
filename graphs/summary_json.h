#pragma once

#include <chrono>

#include "distributary/error.h"
#include "distributary/json.h"
#include "engine/flow/job.h"

namespace distributary {

// What `--summary` writes. `failure` is null for a run that succeeded.
[[nodiscard]] Json summary_json(const Summary& summary, std::chrono::duration<double> elapsed, const Error* failure);

}  // namespace distributary
