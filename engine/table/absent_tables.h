// With `mode: replace`: the tables that earlier runs derived and this one does not reach.
#pragma once

#include <vector>

#include "engine/stage/lineage.h"
#include "engine/table/store.h"

namespace distributary {

// Returns those that are to be emptied. Throws if any has rows and the user has not said what becomes of them.
[[nodiscard]] std::vector<Lineage> absent_tables_to_empty(TableStore& store, std::vector<Lineage> absent);

}  // namespace distributary
