#include "engine/json/decimal.h"

#include <charconv>

#include "engine/base/unicode.h"

namespace distributary {

std::optional<Decimal> Decimal::parse(std::string_view number) {
  Decimal decimal{number[0] == '-', "", 0};
  bool in_fraction = false;
  size_t at = decimal.negative ? 1 : 0;
  for (; at < number.size() && !is_ascii_letter(number[at]); ++at) {
    if (in_fraction) --decimal.exponent;
    if (number[at] == '.') {
      in_fraction = true;
    } else if (number[at] != '0' || !decimal.digits.empty()) {
      decimal.digits += number[at];
    }
  }
  if (decimal.digits.empty()) decimal.digits = "0";
  if (at == number.size()) return decimal;

  constexpr int64_t beyond_decimal = 1'000'000'000'000'000'000;
  const std::string_view digits = number.substr(at + (number[at + 1] == '+' ? 2 : 1));
  int64_t power = 0;
  const std::errc failure = std::from_chars(digits.data(), digits.data() + digits.size(), power).ec;
  if (failure != std::errc() || power >= beyond_decimal || power <= -beyond_decimal) return std::nullopt;
  decimal.exponent += power;
  return decimal;
}

std::string Decimal::with_point(int64_t point) const {
  std::string text = digits;
  if (point <= 0) return text.insert(0, "0." + std::string(static_cast<size_t>(-point), '0'));
  const auto before = static_cast<size_t>(point);
  return before < text.size() ? text.insert(before, 1, '.') : text.append(before - text.size(), '0');
}

std::string Decimal::text() const {
  const int64_t power = magnitude() - usual_point();
  std::string text = with_point(usual_point());
  if (power != 0) text.append(power > 0 ? "E+" : "E").append(std::to_string(power));
  return negative ? '-' + text : text;
}

}  // namespace distributary
