#pragma once

#include <string_view>

#include "stages/map/python/heap.h"
#include "stages/map/python/value.h"

namespace distributary::python {

// `format % arguments`
Value percent_format(Heap& heap, std::string_view format, Value arguments);

}  // namespace distributary::python
