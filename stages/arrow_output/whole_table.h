// Gives all the batches of a stream one schema.
#pragma once

#include <memory>
#include <vector>

#include "distributary/arrow.h"
#include "stages/arrow_output/record_batch.h"

namespace distributary::arrow_output {

// `declared` may have columns that no row has come for. Batches from before a column widened are built again.
[[nodiscard]] std::shared_ptr<const ArrowTable> whole_table(std::vector<RecordBatch> batches, const TablePtr& declared,
                                                            BatchMaker& maker);

}  // namespace distributary::arrow_output
