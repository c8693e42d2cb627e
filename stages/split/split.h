// split: names each record's stream from its content, so {"tenant":"a"} in `orders` can go to `a_orders`.
//
// Order:   streams are admitted serially, in input order.
// Failure: a missing value follows on_missing; passing max_streams ends the run.
#pragma once

#include <memory>

#include "engine/base/options.h"
#include "engine/stage/stage.h"

namespace distributary {

[[nodiscard]] std::unique_ptr<Stage> make_split(Options& options);

}  // namespace distributary
