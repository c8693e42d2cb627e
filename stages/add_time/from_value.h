// add_time, with times from the settings: a fixed one, the start of the run, or a range that records count through.
#pragma once

#include <memory>

#include "engine/base/options.h"
#include "engine/stage/stage.h"
#include "stages/add_time/time_column.h"

namespace distributary {

[[nodiscard]] std::unique_ptr<Stage> make_time_from_value(TimeColumn column, Options& block);

}  // namespace distributary
