// Truth, equality, order and hashing, as Python has them.
#pragma once

#include <compare>
#include <cstdint>

#include "stages/map/python/value.h"

namespace distributary::python {

[[nodiscard]] bool is_true(Value value);
[[nodiscard]] bool equal(Value left, Value right);
[[nodiscard]] bool identical(Value left, Value right);
// Raises for values that have no order.
[[nodiscard]] std::partial_ordering compare(Value left, Value right);
// Raises for a value that cannot be a key.
[[nodiscard]] uint64_t hash(Value value);

}  // namespace distributary::python
