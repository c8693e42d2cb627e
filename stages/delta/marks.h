// Marks as `txn` actions: the appId is `distributary/HASH/HEAD/COMPLETE/GAPS/LOAD_ID`, and the version is the byte
// count.
#pragma once

#include <optional>

#include "distributary/json.h"
#include "engine/table/mark.h"

namespace distributary::delta {

// A log cannot take a transaction back, so a dropped mark gets the version zero until the next checkpoint.
[[nodiscard]] Json transaction_of(const Mark& mark, bool is_dropped);
[[nodiscard]] bool is_dropped_mark(const Json& transaction);
// Adds nothing for a dropped mark, or another program's transaction.
void add_mark(const Json& transaction, Marks& marks);

}  // namespace distributary::delta
