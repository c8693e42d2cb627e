// Python's numbers: bool, int, float and Decimal. A float that meets a Decimal counts as the Decimal of its shortest
// text.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "stages/map/python/heap.h"
#include "stages/map/python/value.h"

namespace distributary::python {

[[nodiscard]] double nearest_double(Value number);
// Each raises for a value that is no number, or does not fit.
[[nodiscard]] double as_double(Value number);
[[nodiscard]] Decimal as_decimal(Value number);
// Cuts towards zero.
Value to_int(Heap& heap, Value number);

[[nodiscard]] std::partial_ordering compare_numbers(Value left, Value right);
// The shortest text that reads back the same: `2.0`, `1e+16`, `nan`.
[[nodiscard]] std::string float_text(double number);

// As int() and float() read text: blanks around it, `_` between digits, and digits of any script. Base 0 reads a
// prefix.
std::optional<Value> parse_int(Heap& heap, std::string_view text, int64_t base);
[[nodiscard]] std::optional<double> parse_float(std::string_view text);

}  // namespace distributary::python
