// Takes one stream's records through the versions of its table, with a route onward for each version.
#pragma once

#include <memory>

#include "engine/stage/stage.h"
#include "engine/stage/stream_ledger.h"
#include "engine/table/table.h"
#include "stages/manage_schema/settings.h"

namespace distributary {

using TableLedger = GrowthLedger<Table>;

[[nodiscard]] std::unique_ptr<Step> make_manage_step(const ManageSettings& settings, const TableLedger& ledger,
                                                     const Binding& binding);

}  // namespace distributary
