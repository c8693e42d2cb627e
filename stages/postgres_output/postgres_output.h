// The postgres output: a table for each stream, loaded with binary COPY.
//
// Order: a STATE follows the commit of the rows before it.
#pragma once

#include <memory>

#include "engine/base/options.h"
#include "engine/stage/sink.h"

namespace distributary {

[[nodiscard]] std::unique_ptr<Sink> make_postgres_output(Options& options, const OutputRequest& request);

}  // namespace distributary
