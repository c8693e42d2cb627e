#pragma once

#include <memory>

#include "distributary/arrow.h"

namespace distributary::python {

// `distributary.Table`.
struct PythonTable {
  std::shared_ptr<const ArrowTable> rows;
};

}  // namespace distributary::python
