// Runs a library user's CustomStage as a stage.
//
// Threads: its apply() runs on many workers, and may see a record twice.
// Failure: an Error from there rejects the record.
#pragma once

#include <memory>

#include "distributary/custom_stage.h"
#include "engine/base/options.h"
#include "engine/stage/stage.h"

namespace distributary {

[[nodiscard]] std::unique_ptr<Stage> make_custom(Options& options, const CustomStages::mapped_type& make);

}  // namespace distributary
