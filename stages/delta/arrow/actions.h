// Between the actions of a Delta log and the rows of a checkpoint.
#pragma once

#include <arrow/type_fwd.h>

#include <memory>
#include <vector>

#include "distributary/json.h"

namespace distributary::delta {

void add_actions(const arrow::RecordBatch& rows, std::vector<Json>& actions);
[[nodiscard]] std::shared_ptr<arrow::RecordBatch> rows_of(const std::vector<Json>& actions);

}  // namespace distributary::delta
