// flatten: lifts nested members into columns, so {"a":{"b":1}} becomes {"a__b":1}.
#pragma once

#include <memory>

#include "engine/base/options.h"
#include "engine/stage/stage.h"

namespace distributary {

[[nodiscard]] std::unique_ptr<Stage> make_flatten(Options& options);

}  // namespace distributary
