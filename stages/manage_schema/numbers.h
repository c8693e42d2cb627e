// Numbers and booleans from JSON values. A string counts only if it is the very text that the result prints as.
#pragma once

#include <array>
#include <cstdint>

#include "engine/base/unicode.h"
#include "engine/table/table.h"

namespace distributary {

enum class Fit : uint8_t {
  exact,
  nearest,  // The column gets the nearest that it can hold, so the original must be kept too.
  none,
};

// Most numbers are short and have no exponent. Their digits and their power of ten are then exact as doubles, and so
// one division gives the nearest double. Returns false for any other value.
inline bool read_short_number(const Cell& cell, bool as_double, Value& value) {
  static constexpr std::array<double, 15> powers{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                                 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
  if (cell.size > powers.size()) return false;
  const bool negative = cell.text[0] == '-';
  const char* const end = cell.text + cell.size;
  const char* point = end - 1;
  int64_t digits = 0;
  for (const char* at = cell.text + (negative ? 1 : 0); at != end; ++at) {
    if (is_ascii_digit(*at)) [[likely]] {
      digits = 10 * digits + (*at - '0');
    } else if (*at == '.') {
      point = at;
    } else {
      return false;
    }
  }
  if (as_double) {
    value.number = (negative ? -1 : 1) * (static_cast<double>(digits) / powers[static_cast<size_t>(end - 1 - point)]);
  } else {
    value.integer = negative ? -digits : digits;
  }
  return true;
}

Fit to_boolean(const Cell& cell, Value& value);
Fit to_integer(const Cell& cell, int32_t bits, Value& value);
Fit to_number(const Cell& cell, int32_t bits, Value& value);
Fit to_decimal(const Cell& cell, const ColumnType& type, Value& value);

}  // namespace distributary
