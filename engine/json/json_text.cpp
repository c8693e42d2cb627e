#include "engine/json/json_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdint>

#include "engine/base/unicode.h"
#include "engine/json/strings.h"
#include "engine/json/vector16.h"

namespace distributary {
namespace {

// Each backslash and quote is written escaped once more, because the text itself stands in a string.
void write_unit(char32_t unit, Buffer& out) {
  char* at = out.reserve(7);
  if (const char letter = escape_letter(unit)) {
    at = std::fill_n(at, letter == '"' || letter == '\\' ? 3 : 2, '\\');
    *at++ = letter;
  } else if (unit >= ' ' && unit <= '~') {
    *at++ = static_cast<char>(unit);
  } else {
    at = std::copy_n(R"(\\u)", 3, at);
    for (int shift = 12; shift >= 0; shift -= 4) *at++ = "0123456789abcdef"[unit >> shift & 15];
  }
  out.end_at(at);
}

// `inside` is what stands between the quotes of a padded JSON string.
void write_string(std::string_view inside, Buffer& out) {
  out.append("\\\"");
  for (;;) {
    const uint32_t special = bits_of32(inside.data(), [](Vector16 bytes) { return (bytes == '\\') | (bytes > '~'); });
    const size_t plain = std::min(static_cast<size_t>(std::countr_zero(special)), inside.size());
    out.append_padded(inside.substr(0, plain));
    inside.remove_prefix(plain);
    if (inside.empty()) break;
    if (special == 0) continue;
    const char32_t character = inside[0] == '\\' ? take_escape(inside) : take_code_point(inside);
    if (character > 0xFFFF) write_unit(0xD7C0 + (character >> 10), out);
    write_unit(character > 0xFFFF ? 0xDC00 + (character & 0x3FF) : character, out);
  }
  out.append("\\\"");
}

bool is_spelled_as_decimal(std::string_view number) {
  if (number[0] == '-') number.remove_prefix(1);
  return !number.starts_with("0.000000") && std::ranges::none_of(number, is_ascii_letter);
}

void write_value(const Cell& value, Buffer& out) {
  switch (value.kind) {
    case Kind::string:
      return write_string({value.text + 1, value.size - 2}, out);
    case Kind::integer:
      return out.append_padded(value.json().substr(value.json() == "-0" ? 1 : 0));
    case Kind::number:
      return is_spelled_as_decimal(value.json()) ? out.append_padded(value.json())
                                                 : out.append(decimal_text(value.json()));
    case Kind::null:
    case Kind::boolean:
      return out.append_padded(value.json());
    case Kind::array:
    case Kind::object:
      break;
  }
  out.append(value.kind == Kind::object ? '{' : '[');
  for (const Cell& child : Children(value)) {
    if (&child != &value + 1) out.append(',');
    if (value.kind == Kind::object) {
      write_string(child.field->label.substr(2, child.field->label.size() - 4), out);
      out.append(':');
    }
    write_value(child, out);
  }
  out.append(value.kind == Kind::object ? '}' : ']');
}

}  // namespace

void write_as_json_text(const Cell& value, Buffer& out) {
  out.append('"');
  write_value(value, out);
  out.append('"');
}

std::string decimal_text(std::string_view number) {
  const std::string_view mantissa = number.substr(0, number.find_first_of("eE"));
  int64_t exponent = 0;
  if (mantissa.size() < number.size()) {
    const std::string_view power = number.substr(mantissa.size() + (number[mantissa.size() + 1] == '+' ? 2 : 1));
    constexpr int64_t beyond_decimal = 1'000'000'000'000'000'000;
    const std::errc failure = std::from_chars(power.data(), power.data() + power.size(), exponent).ec;
    if (failure != std::errc() || exponent >= beyond_decimal || exponent <= -beyond_decimal) return std::string(number);
  }
  if (const size_t point = mantissa.find('.'); point != std::string_view::npos) {
    exponent -= static_cast<int64_t>(mantissa.size() - point - 1);
  }
  std::string digits(mantissa);
  std::erase_if(digits, [](char byte) { return !is_ascii_digit(byte); });
  digits.erase(0, std::min(digits.find_first_not_of('0'), digits.size() - 1));

  const int64_t before_point = exponent + std::ssize(digits);
  const int64_t point = exponent <= 0 && before_point > -6 ? before_point : 1;
  if (point <= 0) {
    digits.insert(0, "0." + std::string(static_cast<size_t>(-point), '0'));
  } else if (point < std::ssize(digits)) {
    digits.insert(static_cast<size_t>(point), 1, '.');
  }
  if (point != before_point) digits += fmt::format("E{:+}", before_point - point);
  return number[0] == '-' ? '-' + digits : digits;
}

}  // namespace distributary
