#pragma once

#include <optional>
#include <string>

#include "engine/base/options.h"
#include "engine/flow/job.h"

namespace distributary {

// Turns a pipeline file's settings into stages and a sink, touching no file. Throws every mistake found.
[[nodiscard]] Job build_job(const Setting& pipeline, const std::optional<std::string>& output_path);

}  // namespace distributary
