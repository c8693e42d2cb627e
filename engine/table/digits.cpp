#include "engine/table/digits.h"

#include <fmt/core.h>

#include <charconv>
#include <limits>
#include <optional>

#include "engine/json/decimal.h"

namespace distributary {
namespace {

constexpr uint8_t too_many_digits = decimal_digits + 1;
constexpr ColumnType::Base decimal_base = ColumnType::Base::decimal;

}  // namespace

Digits Digits::of(std::string_view number) {
  const std::optional<Decimal> decimal = Decimal::parse(number);
  if (!decimal) return {too_many_digits, too_many_digits};
  if (decimal->is_zero()) return {};
  const auto count = [](int64_t digits) {
    return static_cast<uint8_t>(std::clamp<int64_t>(digits, 0, too_many_digits));
  };
  const auto significant = static_cast<int64_t>(decimal->digits.find_last_not_of('0') + 1);
  return {count(decimal->magnitude()), count(significant - decimal->magnitude())};
}

Digits Digits::to_note(const ColumnType& type, std::string_view number) {
  if (type.base == ColumnType::Base::integer) return {0, 0, !is_exact_as_double(number.substr(0, number.find('.')))};
  if (type.base == decimal_base) return of(number);
  const Digits assumed = assumed_for(type);
  const bool is_short =
      number.size() <= assumed.whole && std::ranges::none_of(number, [](char byte) { return byte > '9'; });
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

bool is_exact_as_double(std::string_view integer) {
  if (integer.size() <= std::numeric_limits<double>::digits10) return true;
  double number = 0;
  if (std::from_chars(integer.begin(), integer.end(), number).ec != std::errc()) return false;
  const Decimal shortest = Decimal::parse(fmt::format("{}", number)).value_or(Decimal());
  return fmt::format("{:.0f}", number) == integer && integer.ends_with(shortest.with_point(shortest.magnitude()));
}

}  // namespace distributary
