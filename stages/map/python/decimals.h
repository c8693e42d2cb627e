// Exact arithmetic. Decimals follow Python's default context: 28 significant digits, rounded half to even.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "engine/json/decimal.h"

namespace distributary::python {

enum class Rounding : uint8_t { half_even, half_up, half_down, up, down, ceiling, floor };

inline constexpr int64_t decimal_precision = 28;

[[nodiscard]] Decimal rescale(Decimal number, int64_t exponent, Rounding rounding = Rounding::half_even);
[[nodiscard]] Decimal round_to_digits(Decimal number, int64_t digits = decimal_precision);
[[nodiscard]] std::strong_ordering compare(const Decimal& left, const Decimal& right);
[[nodiscard]] Decimal negated(Decimal number);

// These four give every digit. They serve long integers as well.
[[nodiscard]] Decimal exact_sum(const Decimal& left, const Decimal& right);
[[nodiscard]] Decimal exact_product(const Decimal& left, const Decimal& right);
[[nodiscard]] Decimal exact_power(const Decimal& base, uint64_t power);
// The quotient, cut towards zero, and what remains.
[[nodiscard]] std::pair<Decimal, Decimal> exact_division(const Decimal& dividend, const Decimal& divisor);

[[nodiscard]] Decimal rounded_sum(Decimal left, Decimal right);
[[nodiscard]] Decimal rounded_quotient(const Decimal& dividend, const Decimal& divisor,
                                       int64_t digits = decimal_precision);

// For whole numbers. `operation` is `&`, `|` or `^`.
[[nodiscard]] Decimal bitwise(char operation, const Decimal& left, const Decimal& right);
// The digits of its size, in lower case.
[[nodiscard]] std::string in_base(const Decimal& whole, unsigned base);
// `digits` holds each digit's value, not its character.
[[nodiscard]] Decimal from_base(std::string_view digits, unsigned base);

}  // namespace distributary::python
