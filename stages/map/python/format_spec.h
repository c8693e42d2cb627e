// Python's format specifications, as in f'{price:>10,.2f}'.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "stages/map/python/value.h"

namespace distributary::python {

struct FormatSpec {
  std::string_view fill;  // Empty for the default.
  char align = 0;
  char sign = 0;
  bool no_negative_zero = false;
  bool alternate = false;
  bool zero_padded = false;
  int64_t width = 0;
  char grouping = 0;
  std::optional<int64_t> precision;
  char type = 0;
  int64_t fewest_digits = 0;  // Only `%` formatting sets this.
};

// Removes the digits at the front, and gives their value. Nothing if there are none.
std::optional<int64_t> take_count(std::string_view& text);

[[nodiscard]] std::string format_text(std::string_view text, const FormatSpec& spec);
[[nodiscard]] std::string format_number(Value number, const FormatSpec& spec);
// format(value, spec)
[[nodiscard]] std::string format(Value value, std::string_view spec);

}  // namespace distributary::python
