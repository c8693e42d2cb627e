#include "stages/manage_schema/numbers.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>

#include "distributary/json.h"
#include "engine/base/unicode.h"
#include "engine/json/decimal.h"

namespace distributary {
namespace {

// Room for any integer or shortest float.
using Printed = std::array<char, 32>;

std::string_view inside(const Cell& string) { return {string.text + 1, string.size - 2}; }
bool is_number(Kind kind) { return kind == Kind::integer || kind == Kind::number; }

template <class Number>
bool read(std::string_view text, Number& number) {
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
  return failure == std::errc() && end == text.end();
}

template <class Number>
std::string_view print(Number number, Printed& digits) {
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr};
}

// With no trailing zeros, so that equal numbers are equal.
std::optional<Decimal> reduced(std::string_view number) {
  std::optional<Decimal> decimal = Decimal::parse(number);
  if (decimal && decimal->is_zero()) return Decimal();
  for (; decimal && decimal->digits.back() == '0'; ++decimal->exponent) decimal->digits.pop_back();
  return decimal;
}

bool same_number(std::string_view left, std::string_view right) {
  if (left == right) return true;
  const std::optional<Decimal> one = reduced(left);
  const std::optional<Decimal> other = reduced(right);
  return one && other && one->digits == other->digits && one->exponent == other->exponent;
}

bool read_whole(std::string_view number, int64_t& integer) {
  const std::optional<Decimal> decimal = reduced(number);
  if (!decimal || decimal->exponent < 0 || decimal->magnitude() > std::numeric_limits<int64_t>::digits10 + 1)
    return false;
  return read(
      (decimal->negative ? "-" : "") + decimal->digits + std::string(static_cast<size_t>(decimal->exponent), '0'),
      integer);
}

template <class Float>
Fit to_float(const Cell& cell, Value& value) {
  const std::string_view text = cell.kind == Kind::string ? inside(cell) : cell.json();
  Float number = 0;
  if (!read(text, number) || !std::isfinite(number)) return Fit::none;
  value.number = number;
  Printed digits;
  if (!number_in(cell)) return print(number, digits) == text ? Fit::exact : Fit::none;
  if (text.size() <= std::numeric_limits<Float>::digits10 && std::isnormal(number)) return Fit::exact;
  // The shortest digits are what a reader gets back; for a large integer the default format would print others.
  const char* end = std::to_chars(digits.begin(), digits.end(), number, std::chars_format::general).ptr;
  if (same_number(text, {digits.data(), end})) return Fit::exact;
  return is_spelled_as_integer(text) ? Fit::none : Fit::nearest;
}

}  // namespace

std::optional<std::string_view> number_in(const Cell& cell) {
  if (is_number(cell.kind)) return cell.json();
  if (cell.kind != Kind::string) return std::nullopt;
  const auto are_digits = [](std::string_view text) {
    return !text.empty() && std::ranges::all_of(text, is_ascii_digit);
  };
  const std::string_view magnitude = inside(cell).substr(cell.text[1] == '-' ? 1 : 0);
  const std::string_view whole = magnitude.substr(0, magnitude.find('.'));
  const bool is_plain = are_digits(whole) && (whole[0] != '0' || whole.size() == 1) &&
                        (whole.size() == magnitude.size() || are_digits(magnitude.substr(whole.size() + 1)));
  return is_plain ? std::optional(inside(cell)) : std::nullopt;
}

Fit to_boolean(const Cell& cell, Value& value) {
  if (is_number(cell.kind))
    return to_integer(cell, 64, value) == Fit::exact && (value.integer == 0 || value.integer == 1) ? Fit::exact
                                                                                                   : Fit::none;
  if (is_container(cell.kind)) return Fit::none;
  const std::string_view text = cell.kind == Kind::string ? inside(cell) : cell.json();
  value.integer = text == "true" ? 1 : 0;
  return text == "true" || text == "false" ? Fit::exact : Fit::none;
}

Fit to_integer(const Cell& cell, int32_t bits, Value& value) {
  bool whole = false;
  if (cell.kind == Kind::integer) [[likely]] {
    whole = read(cell.json(), value.integer);
  } else if (const std::optional<std::string_view> number = number_in(cell)) {
    whole = read(*number, value.integer) || read_whole(*number, value.integer);
  } else if (cell.kind == Kind::boolean) {
    return to_boolean(cell, value);
  }
  const int64_t above = value.integer >> (bits - 1);
  return whole && (above == 0 || above == -1) ? Fit::exact : Fit::none;
}

Fit to_number(const Cell& cell, int32_t bits, Value& value) {
  if (is_container(cell.kind)) return Fit::none;
  if (cell.kind != Kind::boolean) return bits == 64 ? to_float<double>(cell, value) : to_float<float>(cell, value);
  value.number = cell.json() == "true" ? 1 : 0;
  return Fit::exact;
}

Fit to_decimal(const Cell& cell, const ColumnType& type, Value& value) {
  // PostgreSQL's limits, which are the widest.
  constexpr int64_t most_before_point = 131'072;
  constexpr int64_t most_after_point = 16'383;
  if (cell.kind == Kind::string) {
    value.text = inside(cell);
    const std::optional<Json> json = Json::parse(value.text);
    if (!json || !is_number(json->kind()) || json->text() != value.text) return Fit::none;
  } else if (is_number(cell.kind)) {
    value.text = cell.json();
  } else {
    return Fit::none;
  }
  const bool is_bounded = type.size != 0;
  const std::optional<Decimal> decimal = is_bounded ? reduced(value.text) : Decimal::parse(value.text);
  if (!decimal) return Fit::none;
  const bool fits = is_bounded ? decimal->is_zero() || (-decimal->exponent <= type.scale &&
                                                        decimal->magnitude() <= type.size - type.scale)
                               : -decimal->exponent <= most_after_point && decimal->magnitude() <= most_before_point;
  return fits ? Fit::exact : Fit::none;
}

}  // namespace distributary
