// Marks as `txn` actions. The appId is `distributary/history/` and the mark's name, and the version is its number.
//
// In the first format the appId was `distributary/HASH/HEAD/COMPLETE/GAPS/LOAD_ID`, and the version the byte count.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "distributary/json.h"
#include "engine/table/history/table_mark.h"

namespace distributary::delta {

using Transactions = std::map<std::string, Json>;  // By appId.

[[nodiscard]] StoredMarks marks_in(const Transactions& transactions);
// The `txn` actions that leave the table with this mark alone.
[[nodiscard]] std::vector<Json> transactions_for(const TableMark& mark, const Transactions& stored);
// Rather than another program's transaction.
[[nodiscard]] bool is_mark(const Json& transaction);
// A log cannot take a transaction back, so a dropped mark has the version zero until the next checkpoint.
[[nodiscard]] bool is_dropped_mark(const Json& transaction);

}  // namespace distributary::delta
