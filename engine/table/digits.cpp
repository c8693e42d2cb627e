#include "engine/table/digits.h"

#include <fmt/core.h>

#include <charconv>
#include <limits>
#include <optional>

#include "engine/base/unicode.h"
#include "engine/json/decimal.h"

namespace distributary {
namespace {

constexpr uint8_t too_many_digits = decimal_digits + 1;
constexpr ColumnType::Base decimal_base = ColumnType::Base::decimal;

}  // namespace

Digits Digits::of(std::string_view number) {
  const std::optional<Decimal> decimal = is_ascii_digit(number.back()) ? Decimal::parse(number) : std::nullopt;
  if (!decimal) return {too_many_digits, too_many_digits};
  if (decimal->is_zero()) return {};
  const auto count = [](int64_t digits) {
    return static_cast<uint8_t>(std::clamp<int64_t>(digits, 0, too_many_digits));
  };
  const auto significant = static_cast<int64_t>(decimal->digits.find_last_not_of('0') + 1);
  return {count(decimal->magnitude()), count(significant - decimal->magnitude())};
}

Digits Digits::to_note(const ColumnType& type, std::string_view number) {
  const Digits assumed = assumed_for(type);
  if (type.base == decimal_base) return of(number) | assumed;
  const bool has_exponent = std::ranges::any_of(number, is_ascii_letter);
  if (type.base == ColumnType::Base::integer) {
    if (number.size() <= std::numeric_limits<double>::digits10 && !has_exponent) return {};
    // It may be spelled `1.0`, or `1e18`.
    const Decimal whole = Decimal::parse(number).value_or(Decimal());
    const std::string digits = whole.is_zero() ? "0" : whole.with_point(whole.magnitude());
    return {0, 0, !is_exact_as_double(digits.substr(0, digits.find('.')))};
  }
  const bool is_short = number.size() <= assumed.whole && !has_exponent;
  return is_short || (of(number) | assumed) == assumed ? Digits() : Digits{too_many_digits, too_many_digits};
}

Digits Digits::assumed_for(const ColumnType& type) {
  if (type.base == ColumnType::Base::number) return {decimal_digits - usual_scale, usual_scale};
  return {std::numeric_limits<int64_t>::digits10 + 1, 0};
}

bool Digits::fit(const ColumnType& type) const {
  if (type.base == ColumnType::Base::number) return !past_double;
  return type.base != decimal_base || type.size == 0 || (whole <= type.size - type.scale && fraction <= type.scale);
}

std::optional<ColumnType> Digits::bounded_decimal() const {
  const int32_t room = decimal_digits - whole;
  if (fraction > room) return std::nullopt;
  return ColumnType{decimal_base, decimal_digits,
                    fraction == 0 ? 0 : std::max<int32_t>(fraction, std::min(room, usual_scale))};
}

bool is_exact_as_double(std::string_view integer) {
  if (integer.size() <= std::numeric_limits<double>::digits10) return true;
  double number = 0;
  if (std::from_chars(integer.begin(), integer.end(), number).ec != std::errc()) return false;
  const Decimal shortest = Decimal::parse(fmt::format("{}", number)).value_or(Decimal());
  return fmt::format("{:.0f}", number) == integer && integer.ends_with(shortest.with_point(shortest.magnitude()));
}

}  // namespace distributary
