// map: Meltano's stream maps. It renames, copies, filters and removes streams, and sets properties by expressions.
//
// Order:   random values rest on a count of records, which is kept in a ledger.
// Failure: an expression that raises rejects the record, in all of its copies.
#pragma once

#include <memory>

#include "engine/base/options.h"
#include "engine/stage/stage.h"

namespace distributary {

[[nodiscard]] std::unique_ptr<Stage> make_map(Options& options);

}  // namespace distributary
