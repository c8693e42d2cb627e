// select: keeps the streams and properties that a catalog or Meltano's patterns choose, and renames streams.
#pragma once

#include <memory>

#include "engine/base/options.h"
#include "engine/stage/stage.h"

namespace distributary {

[[nodiscard]] std::unique_ptr<Stage> make_select(Options& options);

}  // namespace distributary
