// A data file's `stats`. Readers skip files by them, so a bound that is wrong loses rows.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <utility>

#include "engine/formats/parquet/bounds.h"
#include "engine/table/table.h"

namespace distributary::delta {

using BoundedColumn = std::pair<const Column*, ColumnBounds>;

[[nodiscard]] std::string statistics_of(size_t rows, std::span<const BoundedColumn> columns);

}  // namespace distributary::delta
