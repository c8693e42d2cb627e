// Runs the loader's transactions, as one commit for each table, and settles races with other writers.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "engine/table/store.h"
#include "stages/delta/snapshot.h"
#include "stages/delta/transaction.h"

namespace distributary::delta {

// `snapshot_of` gives the one snapshot that all writers use for a stream.
[[nodiscard]] std::unique_ptr<TableWriter> make_writer(ObjectStore& store, const FileSettings& settings,
                                                       std::function<Snapshot&(const std::string& stream)> snapshot_of);

}  // namespace distributary::delta
