// The parquet output: one file for each stream, with the rows and columns that a new Delta table would have.
//
// Order:   rows keep input order. The last STATE is passed on once the files are stored.
// Failure: nothing is written until the input has ended well, and a file appears whole.
#pragma once

#include <memory>

#include "engine/base/options.h"
#include "engine/stage/sink.h"

namespace distributary {

[[nodiscard]] std::unique_ptr<Sink> make_parquet_output(Options& options, const OutputRequest& request);

}  // namespace distributary
