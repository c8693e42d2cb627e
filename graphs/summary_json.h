#pragma once

#include <chrono>

#include "distributary/error.h"
#include "distributary/json.h"
#include "distributary/run.h"

namespace distributary {

// What `--summary` writes. `failure` is null for a run that succeeded.
[[nodiscard]] Json summary_json(const Summary& summary, std::chrono::duration<double> elapsed, const Error* failure);
// What Python is given.
[[nodiscard]] Json summary_with_state(const Summary& summary, std::chrono::duration<double> elapsed);

}  // namespace distributary
