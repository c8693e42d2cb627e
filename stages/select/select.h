// select: keeps the streams and properties that a catalog or Meltano's patterns choose, and renames streams.
//
// Order:   what the archive has is noted in Checkpoints.
// Failure: a selected name that the archive lacks ends the run, at the latest in finish(). So does a look-alike of an
//          excluded one, before it is written.
#pragma once

#include <memory>

#include "engine/base/options.h"
#include "engine/stage/stage.h"

namespace distributary {

[[nodiscard]] std::unique_ptr<Stage> make_select(Options& options);

}  // namespace distributary
