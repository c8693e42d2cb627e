// A JSON number, exactly: as Python's Decimal holds and spells it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace distributary {

struct Decimal {
  bool negative = false;
  std::string digits = "0";  // With no leading zero.
  int64_t exponent = 0;

  // `number` must be valid JSON. Nothing if the exponent is past a quintillion.
  static std::optional<Decimal> parse(std::string_view number);

  [[nodiscard]] bool is_zero() const { return digits[0] == '0'; }
  // How many digits stand before the point; zero or less for a number below one.
  [[nodiscard]] int64_t magnitude() const { return exponent + std::ssize(digits); }
  // Where text() puts the point among the digits.
  [[nodiscard]] int64_t usual_point() const { return exponent <= 0 && magnitude() > -6 ? magnitude() : 1; }
  // The digits with a point after the first `point` of them, and zeros where there are too few.
  [[nodiscard]] std::string with_point(int64_t point) const;
  // `1e5` is `1E+5`, and `1.10` stays.
  [[nodiscard]] std::string text() const;
};

}  // namespace distributary
