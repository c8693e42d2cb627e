// Numbers and booleans from JSON values. A string counts only if it is plainly one.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "engine/json/vector16.h"
#include "engine/table/table.h"

namespace distributary {

enum class Fit : uint8_t {
  exact,
  nearest,  // The column gets the nearest that it can hold, so the original must be kept too.
  none,
};

// The value of up to eight digits of padded text, without a branch on how many they are.
inline uint64_t read_eight_digits(const char* digits, size_t count) {
  static_assert(std::endian::native == std::endian::little);
  uint64_t word = 0;
  std::memcpy(&word, digits, sizeof word);
  word = word << (64 - 8 * count) & 0x0F0F0F0F0F0F0F0F;
  word = (word * (10 << 8 | 1) >> 8) & 0x00FF00FF00FF00FF;
  word = (word * (100 << 16 | 1) >> 16) & 0x0000FFFF0000FFFF;
  return word * (uint64_t{10'000} << 32 | 1) >> 32;
}

// From one digit to sixteen.
[[gnu::always_inline]] inline int64_t read_digits(const char* digits, size_t count) {
  if (count <= 8) return static_cast<int64_t>(read_eight_digits(digits, count));
  return static_cast<int64_t>(read_eight_digits(digits, count - 8) * 100'000'000 +
                              read_eight_digits(digits + count - 8, 8));
}

// Returns false for any value but an integer that a double would hold too.
[[gnu::always_inline]] inline bool read_short_integer(const Cell& cell, int64_t& integer) {
  if (cell.kind != Kind::integer || cell.size > 16) return false;
  const size_t sign = cell.text[0] == '-' ? 1 : 0;
  const int64_t digits = read_digits(cell.text + sign, cell.size - sign);
  integer = sign != 0 ? -digits : digits;
  return digits <= int64_t{1} << 53;
}

// Most numbers are short and have no exponent. Their digits and their power of ten are then exact as doubles, and so
// one division gives the nearest double. Returns false for any other value.
[[gnu::always_inline]] inline bool read_short_number(const Cell& cell, double& number) {
  static constexpr std::array<double, 15> powers{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                                 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
  static constexpr std::array<double, 2> signs{1, -1};
  if ((cell.kind != Kind::number && cell.kind != Kind::integer) || cell.size > powers.size()) return false;
  const size_t sign = cell.text[0] == '-' ? 1 : 0;
  const char* digits = cell.text + sign;
  const size_t size = cell.size - sign;
  const uint32_t others = bits_of(static_cast<Vector16>(load16(digits) - '0') > 9) & ((1U << size) - 1);
  const size_t whole = others == 0 ? size : static_cast<size_t>(std::countr_zero(others));
  number = static_cast<double>(read_digits(digits, whole));
  if (others != 0) {
    if ((others & (others - 1)) != 0 || digits[whole] != '.') return false;
    const size_t places = size - whole - 1;
    number = (number * powers[places] + static_cast<double>(read_digits(digits + whole + 1, places))) / powers[places];
  }
  number *= signs[sign];
  return true;
}

// The digits of a number, or of text such as "19.90", but not "007" or "1e3".
[[nodiscard]] std::optional<std::string_view> number_in(const Cell& cell);
[[nodiscard]] inline bool is_spelled_as_integer(std::string_view number) {
  return number.find_first_of(".eE") == std::string_view::npos;
}

Fit to_boolean(const Cell& cell, Value& value);
Fit to_integer(const Cell& cell, int32_t bits, Value& value);
Fit to_number(const Cell& cell, int32_t bits, Value& value);
Fit to_decimal(const Cell& cell, const ColumnType& type, Value& value);

}  // namespace distributary
