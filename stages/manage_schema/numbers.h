// Numbers and booleans from JSON values. A string counts only if it is the very text that the result prints as.
#pragma once

#include "stages/manage_schema/converter.h"

namespace distributary {

Fit to_boolean(const Cell& cell, Value& value);
Fit to_integer(const Cell& cell, int32_t bits, Value& value);
Fit to_number(const Cell& cell, int32_t bits, Value& value);
Fit to_decimal(const Cell& cell, const ColumnType& type, Value& value);

}  // namespace distributary
