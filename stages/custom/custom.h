// Runs a library user's CustomStage as a stage.
#pragma once

#include <memory>

#include "distributary/custom_stage.h"
#include "engine/base/options.h"
#include "engine/stage/stage.h"

namespace distributary {

[[nodiscard]] std::unique_ptr<Stage> make_custom(Options& options, const CustomStages::mapped_type& make);

}  // namespace distributary
