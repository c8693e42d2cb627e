// Takes one stream's records through the versions of its table, with a route onward for each version.
#pragma once

#include <memory>

#include "engine/stage/stage.h"
#include "engine/stage/stream_ledger.h"
#include "engine/table/table.h"
#include "stages/manage_schema/name_check.h"
#include "stages/manage_schema/settings.h"
#include "stages/manage_schema/widening.h"

namespace distributary {

using TableLedger = GrowthLedger<Table>;

// The parts of a stage that all its steps use.
struct ManageParts {
  const ManageSettings& settings;
  const TableLedger& ledger;
  const Widening& widening;
  const NameCheck& name_check;
};

[[nodiscard]] std::unique_ptr<Step> make_manage_step(const ManageParts& parts, const Binding& binding);

}  // namespace distributary
