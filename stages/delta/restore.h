// RESTORE brings back a table's earlier files, but leaves its transactions. Our mark must go back with the rows.
#pragma once

#include "engine/table/history/table_mark.h"
#include "stages/delta/snapshot.h"

namespace distributary::delta {

// After a RESTORE, they are those of the latest version before it that had the same files, if the log still has one.
[[nodiscard]] StoredMarks marks_of(const Snapshot& snapshot);

}  // namespace distributary::delta
