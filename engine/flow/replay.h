// The engine's entry point.
#pragma once

#include <functional>
#include <memory>

#include "engine/flow/job.h"
#include "engine/io/file_claims.h"
#include "engine/stage/source.h"

namespace distributary {

// Runs `job` over `source`. Throws an Error at the first failure in input order; `summary` is filled in either way.
// It prints nothing, and installs no signal handler.
void replay(const Job& job, std::unique_ptr<Source> source, FileClaims& claims, const RunControls& controls,
            Summary& summary);

// Runs `clean_up`. If that fails too, it is a warning, so that the first failure is the one reported.
void clean_up_after(const Error& failure, const RunControls& controls, const std::function<void()>& clean_up);

}  // namespace distributary
