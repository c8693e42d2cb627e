// Lends record batches out through Arrow's C stream interface.
#pragma once

#include <memory>
#include <vector>

#include "distributary/arrow.h"
#include "stages/arrow_output/record_batch.h"

namespace distributary::arrow_output {

// A batch may lack the last columns of `table`, which are then null.
[[nodiscard]] std::shared_ptr<const ArrowTable> make_arrow_table(TablePtr table, std::vector<RecordBatch> batches);

}  // namespace distributary::arrow_output
