// Writes a folder with STREAM.jsonl, of bare records, and STREAM.schema.json for each stream.
// Like a Singer target, it prints the last STATE's value on stdout once everything is stored.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "engine/base/options.h"
#include "engine/stage/sink.h"

namespace distributary {

[[nodiscard]] std::unique_ptr<Sink> make_jsonl_output(Options& options, const OutputRequest& request);

}  // namespace distributary
