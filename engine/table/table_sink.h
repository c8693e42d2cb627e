// The sink of every table output: hands its batches to a Loader as they fall due.
#pragma once

#include <memory>

#include "engine/base/options.h"
#include "engine/stage/sink.h"
#include "engine/table/store.h"

namespace distributary {

// Reads the options that say which rows a table ends with. Returns whether a deletion removes its row.
[[nodiscard]] bool read_row_options(Options& options, TableStore& store);

// Reads the options that all table outputs have.
[[nodiscard]] std::unique_ptr<Sink> make_table_sink(Options& options, const OutputRequest& request,
                                                    std::shared_ptr<TableStore> store);

}  // namespace distributary
