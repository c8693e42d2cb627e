#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "distributary/custom_stage.h"
#include "engine/base/options.h"
#include "engine/flow/job.h"

namespace distributary {

// Turns a pipeline file's settings into stages and a sink, touching no file. Throws every mistake found.
[[nodiscard]] Job build_job(const Setting& pipeline, const OutputRequest& output, const CustomStages& custom = {},
                            std::chrono::system_clock::time_point start = std::chrono::system_clock::now());

inline constexpr const char* default_bare_stream = "events";
// Sets a job to read `jsonl` or `json` input. Call it once the job has its other stages.
void read_bare_records(Job& job, InputFormat format, std::string stream, const std::vector<std::string>& keys);

}  // namespace distributary
