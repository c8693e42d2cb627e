// Writes one Singer stream, to stdout, a file or on_messages.
//
// Failure: no file appears before commit().
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "engine/base/options.h"
#include "engine/stage/sink.h"

namespace distributary {

[[nodiscard]] std::unique_ptr<Sink> make_singer_output(Options& options, const OutputRequest& request);

}  // namespace distributary
