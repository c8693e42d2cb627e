// What a column's numbers ask of a wider type, if it is to change none of them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/table/column_type.h"

namespace distributary {

// Arrow's and Delta's decimals have this many digits.
inline constexpr int32_t decimal_digits = 38;
// These of them follow the point, unless the values ask otherwise. That leaves room for any unsigned 64-bit integer.
inline constexpr int32_t usual_scale = 18;

struct Digits {
  uint8_t whole = 0;  // Before the point. This and the next stop at one past decimal_digits.
  uint8_t fraction = 0;
  bool past_double = false;  // No double holds one of the integers.

  // `number` is JSON, or a word such as NaN, for which no digits are enough.
  [[nodiscard]] static Digits of(std::string_view number);
  // What a value of a column of that type asks beyond assumed_for() it. This is coarse, so that it seldom grows.
  [[nodiscard]] static Digits to_note(const ColumnType& type, std::string_view number);
  [[nodiscard]] static Digits assumed_for(const ColumnType& type);

  [[nodiscard]] bool fit(const ColumnType& type) const;
  // The decimal of decimal_digits that they fit, with room on both sides of the point.
  [[nodiscard]] std::optional<ColumnType> bounded_decimal() const;
  Digits operator|(const Digits& other) const {
    return {std::max(whole, other.whole), std::max(fraction, other.fraction), past_double || other.past_double};
  }
  bool operator==(const Digits&) const = default;
};

// Whether a double has the integer's value, and its shortest digits, which are what most readers show, do too.
[[nodiscard]] bool is_exact_as_double(std::string_view integer);

}  // namespace distributary
