// Writes a folder with STREAM.jsonl, of bare records, and STREAM.schema.json for each stream.
// It passes the last STATE's value to on_state once everything is stored.
//
// Failure: no file appears before commit().
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "engine/base/options.h"
#include "engine/stage/sink.h"

namespace distributary {

[[nodiscard]] std::unique_ptr<Sink> make_jsonl_output(Options& options, const OutputRequest& request);

}  // namespace distributary
