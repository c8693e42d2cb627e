// add_time, with each record's time read from one of its own fields.
#pragma once

#include <memory>

#include "engine/base/options.h"
#include "engine/stage/stage.h"
#include "stages/add_time/time_column.h"

namespace distributary {

[[nodiscard]] std::unique_ptr<Stage> make_time_from_column(TimeColumn column, Options& block, bool null_if_invalid);

}  // namespace distributary
