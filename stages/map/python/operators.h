// Python's arithmetic operators, on every type that has them.
#pragma once

#include <cstdint>
#include <string_view>

#include "stages/map/python/heap.h"
#include "stages/map/python/value.h"

namespace distributary::python {

enum class Operator : uint8_t {
  add,
  subtract,
  multiply,
  divide,
  floor_divide,
  modulo,
  power,
  shift_left,
  shift_right,
  bit_and,
  bit_or,
  bit_xor
};

[[nodiscard]] std::string_view symbol_of(Operator operation);

Value apply(Heap& heap, Operator operation, Value left, Value right);
// `sign` is `+`, `-` or `~`.
Value apply_sign(Heap& heap, char sign, Value operand);

// Each gives Type::absent if the operator does not take these types.
Value apply_to_numbers(Heap& heap, Operator operation, Value left, Value right);
Value apply_to_times(Heap& heap, Operator operation, Value left, Value right);

}  // namespace distributary::python
