#include "stages/map/python/numbers.h"

#include <fmt/format.h>
#include <unicode/uchar.h>

#include <charconv>
#include <cmath>
#include <limits>

#include "engine/base/unicode.h"
#include "stages/map/python/decimals.h"
#include "stages/map/python/text.h"

namespace distributary::python {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

double double_of(const Decimal& number) {
  const std::string text = number.digits + 'e' + std::to_string(number.exponent);
  double size = number.magnitude() > 0 && !number.is_zero() ? infinity : 0;  // Stays if it is out of range.
  std::from_chars(text.data(), text.data() + text.size(), size);
  return number.negative ? -size : size;
}

Decimal decimal_from(const std::string& text) { return Decimal::parse(text).value_or(Decimal()); }

// The text in lower-case ASCII, without its blanks and sign.
std::string normalised(std::string_view text, bool& negative) {
  std::string plain;
  for (text = strip_spaces(text); !text.empty();) {
    const char32_t letter = take_letter(text);
    const int digit = letter < 0x80 ? -1 : u_charDigitValue(static_cast<UChar32>(letter));
    plain += letter < 0x80 ? to_ascii_lower(static_cast<char>(letter))
             : digit >= 0  ? static_cast<char>('0' + digit)
                           : '?';
  }
  negative = plain.starts_with('-');
  if (negative || plain.starts_with('+')) plain.erase(0, 1);
  return plain;
}

// Returns false if one does not stand between two digits.
template <class IsDigit>
bool drop_underscores(std::string& text, const IsDigit& is_digit) {
  for (size_t at = text.find('_'); at != std::string::npos; at = text.find('_', at + 1)) {
    if (at == 0 || !is_digit(text[at - 1]) || !is_digit(text[at + 1])) return false;
  }
  std::erase(text, '_');
  return true;
}

}  // namespace

double nearest_double(Value number) {
  if (number.is_small_int()) return static_cast<double>(number.integer);
  return number.is(Type::floating) ? number.floating() : double_of(number.decimal());
}

double as_double(Value number) {
  if (!number.is_number()) raise_type("a number", number);
  const double nearest = nearest_double(number);
  if (number.is(Type::big_integer) && std::isinf(nearest)) raise("an int is too large for a float");
  return nearest;
}

Decimal as_decimal(Value number) {
  if (number.is_small_int()) {
    const auto bits = static_cast<uint64_t>(number.integer);
    return {number.integer < 0, std::to_string(number.integer < 0 ? 0 - bits : bits), 0};
  }
  if (!number.is_number()) raise_type("a number", number);
  if (!number.is(Type::floating)) return number.decimal();
  if (!std::isfinite(number.floating())) raise("NaN and infinity have no exact value");
  return decimal_from(float_text(number.floating()));
}

Value to_int(Heap& heap, Value number) {
  if (number.is_small_int()) return integer(number.integer);
  if (number.is(Type::floating) && std::isfinite(number.floating())) {
    const double whole = std::trunc(number.floating());
    return std::abs(whole) < 0x1p63 ? integer(static_cast<int64_t>(whole))
                                    : heap.whole_number(decimal_from(fmt::format("{:.0f}", whole)));
  }
  return heap.whole_number(rescale(as_decimal(number), 0, Rounding::down));
}

std::partial_ordering compare_numbers(Value left, Value right) {
  if (left.is_small_int() && right.is_small_int()) return left.integer <=> right.integer;
  if (!left.is(Type::floating) && right.is(Type::floating)) return 0 <=> compare_numbers(right, left);
  if (left.is(Type::floating)) {
    const double ours = left.floating();
    if (right.is(Type::floating)) return ours <=> right.floating();
    if (right.is_small_int()) return static_cast<long double>(ours) <=> static_cast<long double>(right.integer);
    if (!std::isfinite(ours)) return ours <=> 0.0;
    if (right.is(Type::big_integer)) return compare(decimal_from(fmt::format("{:.0f}", ours)), right.decimal());
  }
  return compare(as_decimal(left), as_decimal(right));
}

std::string float_text(double number) {
  if (std::isnan(number)) return "nan";
  std::string text = fmt::format("{}", number);  // It turns to an exponent at the same sizes as Python.
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

std::optional<Value> parse_int(Heap& heap, std::string_view text, int64_t base) {
  if (base != 0 && (base < 2 || base > 36)) raise("the base must be 0, or from 2 to 36");
  if (int64_t plain = 0; base == 10) {
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), plain);
    if (failure == std::errc() && end == text.data() + text.size()) return integer(plain);
  }
  bool negative = false;
  std::string digits = normalised(text, negative);
  const int64_t prefixed = digits.starts_with("0x")   ? 16
                           : digits.starts_with("0o") ? 8
                           : digits.starts_with("0b") ? 2
                                                      : -1;
  if (prefixed > 0 && (base == 0 || base == prefixed)) {
    base = prefixed;
    digits.erase(0, digits[2] == '_' ? 3 : 2);
  } else if (base == 0) {
    base = 10;
    if (digits.starts_with('0') && digits.find_first_not_of("0_") != std::string::npos) return std::nullopt;
  }
  if (!drop_underscores(digits, [](char digit) { return digit != '_' && digit != '\0'; }) || digits.empty())
    return std::nullopt;
  for (char& digit : digits) {
    const int value = is_ascii_digit(digit) ? digit - '0' : is_ascii_letter(digit) ? digit - 'a' + 10 : 99;
    if (value >= base) return std::nullopt;
    digit = static_cast<char>(value);
  }
  Decimal whole = from_base(digits, static_cast<unsigned>(base));
  whole.negative = negative;
  return heap.whole_number(std::move(whole));
}

std::optional<double> parse_float(std::string_view text) {
  bool negative = false;
  std::string digits = normalised(text, negative);
  if (!drop_underscores(digits, is_ascii_digit) || digits.empty() || digits[0] == '-' || digits.back() == ')')
    return std::nullopt;
  double size = 0;
  const auto [end, failure] = std::from_chars(digits.data(), digits.data() + digits.size(), size);
  if (end != digits.data() + digits.size()) return std::nullopt;
  if (failure == std::errc::result_out_of_range) {
    const std::optional<Decimal> exact = Decimal::parse(digits);
    size = exact ? double_of(*exact) : digits.find("e-") == std::string::npos ? infinity : 0;
  }
  return negative ? -size : size;
}

}  // namespace distributary::python
