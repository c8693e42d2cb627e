// add_time: appends a time column, with the options of Embulk's filter of that name.
//
// Order:   incremental_time counts records in a ledger.
// Failure: an unreadable time is a bad record, unless on_invalid is null.
#pragma once

#include <memory>

#include "engine/base/options.h"
#include "engine/stage/stage.h"

namespace distributary {

[[nodiscard]] std::unique_ptr<Stage> make_add_time(Options& options);

}  // namespace distributary
