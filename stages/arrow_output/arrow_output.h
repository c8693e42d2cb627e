// Hands each stream's rows to OutputRequest::on_batch or on_table, in the columns that a new Delta table would have.
//
// Threads: columns are built by the workers, between chunks. The callbacks are called serially.
// Order:   a stream's rows keep input order. A STATE is passed on once every row before it has been.
// Failure: the batches before a bad record are delivered, but no table is.
#pragma once

#include <memory>

#include "distributary/run.h"
#include "engine/stage/sink.h"

namespace distributary {

[[nodiscard]] std::unique_ptr<Sink> make_arrow_output(const OutputRequest& request);

}  // namespace distributary
