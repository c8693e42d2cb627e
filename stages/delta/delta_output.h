// The delta output: a Delta Lake table for each stream, in a folder or in S3.
//
// Order: a STATE follows the commit of the rows before it.
#pragma once

#include <memory>

#include "engine/base/options.h"
#include "engine/stage/sink.h"

namespace distributary {

[[nodiscard]] std::unique_ptr<Sink> make_delta_output(Options& options, const OutputRequest& request);

}  // namespace distributary
