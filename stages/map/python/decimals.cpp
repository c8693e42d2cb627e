#include "stages/map/python/decimals.h"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <type_traits>

#include "stages/map/python/value.h"

namespace distributary::python {
namespace {

using Long = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

constexpr int64_t max_digits = 20'000;  // Conversions take quadratic time.
constexpr int64_t piece_digits = 18;
constexpr int64_t piece = 1'000'000'000'000'000'000;

void check_length(int64_t digits) {
  if (digits > max_digits)
    raise("a number would have more than the limit of " + std::to_string(max_digits) + " digits");
}

// Runs `calculate` on a zero of the narrowest type that holds `digits` digits.
template <class Calculate>
auto with_room_for(int64_t digits, const Calculate& calculate) {
  check_length(digits);
  if (digits <= piece_digits) return calculate(int64_t{0});
  return digits <= 38 ? calculate(__int128_t{0}) : calculate(Long(0));
}

// The size of `number` in units of 10^exponent, which must be no coarser than its own.
template <class Int>
Int coefficient(const Decimal& number, int64_t exponent) {
  Int total = 0;
  const int64_t length = number.is_zero() ? 0 : number.magnitude() - exponent;
  for (int64_t at = 0; at < length;) {
    int64_t value = 0;
    int64_t scale = 1;
    for (; at < length && scale < piece; ++at, scale *= 10) {
      value = 10 * value + (at < std::ssize(number.digits) ? number.digits[static_cast<size_t>(at)] - '0' : 0);
    }
    total = total * scale + value;
  }
  return total;
}

template <class Int>
Int signed_coefficient(const Decimal& number, int64_t exponent) {
  const Int size = coefficient<Int>(number, exponent);
  return number.negative ? -size : size;
}

template <class Int>
std::string digits_of(const Int& size) {
  if constexpr (std::is_same_v<Int, Long>) {
    return size.str();
  } else {
    if (size < piece) return std::to_string(static_cast<int64_t>(size));
    return digits_of(size / piece).append(std::to_string(static_cast<int64_t>(size % piece) + piece), 1);
  }
}

template <class Int>
Decimal decimal_of(const Int& value, int64_t exponent) {
  return {value < 0, digits_of<Int>(value < 0 ? -value : value), exponent};
}

int64_t length_at(const Decimal& number, int64_t exponent) {
  return number.is_zero() ? 1 : number.magnitude() - exponent;
}

bool rounds_away(Rounding rounding, bool negative, char last_kept, std::string_view dropped) {
  const size_t significant = dropped.find_last_not_of('0') + 1;
  if (significant == 0) return false;
  const std::strong_ordering against_half = dropped.substr(0, significant) <=> std::string_view("5");
  switch (rounding) {
    case Rounding::half_even:
      return against_half > 0 || (against_half == 0 && last_kept % 2 == 1);
    case Rounding::half_up:
      return against_half >= 0;
    case Rounding::half_down:
      return against_half > 0;
    case Rounding::ceiling:
      return !negative;
    case Rounding::floor:
      return negative;
    default:
      return rounding == Rounding::up;
  }
}

}  // namespace

Decimal rescale(Decimal number, int64_t exponent, Rounding rounding) {
  const int64_t kept = number.magnitude() - exponent;
  number.exponent = exponent;
  std::string& digits = number.digits;
  if (number.is_zero()) return number;
  if (kept >= std::ssize(digits)) {
    check_length(kept);
    digits.resize(static_cast<size_t>(kept), '0');
    return number;
  }
  if (kept < 0) digits = "01";  // It is far less than half, and more than nothing.
  const auto cut = static_cast<size_t>(std::max<int64_t>(kept, 0));
  const bool away =
      rounds_away(rounding, number.negative, cut == 0 ? '0' : digits[cut - 1], std::string_view(digits).substr(cut));
  digits.resize(cut);
  if (!away) return digits.empty() ? Decimal{number.negative, "0", exponent} : number;
  const size_t last_below_nine = digits.find_last_not_of('9');
  std::fill(digits.begin() + static_cast<ptrdiff_t>(last_below_nine + 1), digits.end(), '0');
  if (last_below_nine == std::string::npos) {
    digits.insert(0, 1, '1');
  } else {
    ++digits[last_below_nine];
  }
  return number;
}

Decimal round_to_digits(Decimal number, int64_t digits) {
  constexpr int64_t largest_exponent = 999'999;
  // Twice, as 99.9 becomes 100.
  while (std::ssize(number.digits) > digits) {
    const int64_t exponent = number.magnitude() - digits;
    number = rescale(std::move(number), exponent);
  }
  if (std::abs(number.magnitude() - 1) > largest_exponent) raise("a Decimal's exponent is out of range");
  return number;
}

std::strong_ordering compare(const Decimal& left, const Decimal& right) {
  const auto sign = [](const Decimal& number) { return number.is_zero() ? 0 : number.negative ? -1 : 1; };
  if (sign(left) != sign(right) || left.is_zero()) return sign(left) <=> sign(right);
  const auto size = [](const Decimal& number) {
    return std::pair(number.magnitude(),
                     std::string_view(number.digits).substr(0, number.digits.find_last_not_of('0') + 1));
  };
  return left.negative ? size(right) <=> size(left) : size(left) <=> size(right);
}

Decimal negated(Decimal number) {
  number.negative = !number.negative;
  return number;
}

Decimal exact_sum(const Decimal& left, const Decimal& right) {
  const int64_t exponent = std::min(left.exponent, right.exponent);
  Decimal sum =
      with_room_for(std::max(length_at(left, exponent), length_at(right, exponent)) + 1, [&]<class Int>(const Int&) {
        return decimal_of<Int>(signed_coefficient<Int>(left, exponent) + signed_coefficient<Int>(right, exponent),
                               exponent);
      });
  if (sum.is_zero()) sum.negative = left.negative && right.negative;
  return sum;
}

Decimal exact_product(const Decimal& left, const Decimal& right) {
  return with_room_for(std::ssize(left.digits) + std::ssize(right.digits), [&]<class Int>(const Int&) {
    return Decimal{left.negative != right.negative,
                   digits_of<Int>(coefficient<Int>(left, left.exponent) * coefficient<Int>(right, right.exponent)),
                   left.exponent + right.exponent};
  });
}

Decimal exact_power(const Decimal& base, uint64_t power) {
  if (power == 0) return {false, "1", 0};
  const Decimal half = exact_power(base, power / 2);
  if (std::abs(half.exponent) > piece || std::abs(base.exponent) > piece) raise("a Decimal's exponent is out of range");
  const Decimal square = exact_product(half, half);
  return power % 2 == 0 ? square : exact_product(square, base);
}

std::pair<Decimal, Decimal> exact_division(const Decimal& dividend, const Decimal& divisor) {
  if (divisor.is_zero()) raise("division by zero");
  const int64_t exponent = std::min(dividend.exponent, divisor.exponent);
  return with_room_for(
      std::max(length_at(dividend, exponent), length_at(divisor, exponent)), [&]<class Int>(const Int&) {
        const Int top = coefficient<Int>(dividend, exponent);
        const Int bottom = coefficient<Int>(divisor, exponent);
        const Int quotient = top / bottom;
        return std::pair(Decimal{dividend.negative != divisor.negative, digits_of<Int>(quotient), 0},
                         Decimal{dividend.negative, digits_of<Int>(top - quotient * bottom), exponent});
      });
}

Decimal rounded_sum(Decimal left, Decimal right) {
  if (left.exponent < right.exponent) std::swap(left, right);
  // An addend far below the other's last significant digit only breaks ties, so any tiny one will do.
  const int64_t negligible = left.exponent + std::min<int64_t>(-1, std::ssize(left.digits) - decimal_precision - 2);
  if (!left.is_zero() && right.magnitude() - 1 < negligible)
    right = {right.negative, right.is_zero() ? "0" : "1", negligible};
  return round_to_digits(exact_sum(left, right));
}

Decimal rounded_quotient(const Decimal& dividend, const Decimal& divisor, int64_t digits) {
  const int64_t shift = std::ssize(divisor.digits) - std::ssize(dividend.digits) + digits + 1;
  auto [quotient, remainder] =
      exact_division({dividend.negative, dividend.digits, shift}, {divisor.negative, divisor.digits, 0});
  const int64_t ideal_exponent = dividend.exponent - divisor.exponent;
  quotient.exponent = quotient.is_zero() ? ideal_exponent : ideal_exponent - shift;
  if (!remainder.is_zero()) {  // A last digit, so that what was cut off still counts in the rounding.
    quotient.digits += '1';
    --quotient.exponent;
  }
  for (; quotient.exponent < ideal_exponent && quotient.digits.back() == '0'; ++quotient.exponent)
    quotient.digits.pop_back();
  return round_to_digits(std::move(quotient), digits);
}

Decimal bitwise(char operation, const Decimal& left, const Decimal& right) {
  check_length(std::max(left.magnitude(), right.magnitude()));
  const Long ours = signed_coefficient<Long>(left, 0);
  const Long theirs = signed_coefficient<Long>(right, 0);
  return decimal_of<Long>(operation == '&' ? ours & theirs : operation == '|' ? ours | theirs : ours ^ theirs, 0);
}

std::string in_base(const Decimal& whole, unsigned base) {
  return with_room_for(whole.magnitude(), [&]<class Int>(const Int&) {
    std::string digits;
    for (Int rest = coefficient<Int>(whole, 0); rest != 0 || digits.empty(); rest /= base)
      digits += "0123456789abcdef"[static_cast<size_t>(rest % base)];
    std::ranges::reverse(digits);
    return digits;
  });
}

Decimal from_base(std::string_view digits, unsigned base) {
  const auto length = static_cast<int64_t>(static_cast<double>(digits.size()) * std::log10(base)) + 1;
  return with_room_for(length, [&]<class Int>(const Int&) {
    Int total = 0;
    for (const char digit : digits) total = total * base + digit;
    return decimal_of<Int>(total, 0);
  });
}

}  // namespace distributary::python
