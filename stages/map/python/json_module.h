// Values as JSON: for json.dumps, and for the result of an expression.
#pragma once

#include <string>

#include "stages/map/python/runtime.h"
#include "stages/map/python/value.h"

namespace distributary::python {

// Appends a result as it goes into a record: NaN is null, a set an array, and what JSON lacks is text.
void write_result(Runtime& runtime, Value value, std::string& out);

}  // namespace distributary::python
