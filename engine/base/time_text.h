// Takes numbers, words and spaces off the front of a text, such as a time.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/base/unicode.h"

namespace distributary {

inline constexpr std::array<std::string_view, 12> month_names{"january",   "february", "march",    "april",
                                                              "may",       "june",     "july",     "august",
                                                              "september", "october",  "november", "december"};
inline constexpr std::array<std::string_view, 7> weekday_names{"sunday",   "monday", "tuesday", "wednesday",
                                                               "thursday", "friday", "saturday"};

constexpr bool is_space(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

inline void skip_spaces(std::string_view& text) {
  while (!text.empty() && is_space(text[0])) text.remove_prefix(1);
}

inline bool take(std::string_view& text, char wanted) {
  const bool there = text.starts_with(wanted);
  if (there) text.remove_prefix(1);
  return there;
}

inline bool take_in_any_case(std::string_view& text, std::string_view word) {
  const bool there = equal_ignoring_ascii_case(text.substr(0, word.size()), word);
  if (there) text.remove_prefix(word.size());
  return there;
}

inline constexpr size_t any_length = SIZE_MAX;

// From one digit up to `most_digits`. Nothing if there is none, or the number is too large.
inline std::optional<int64_t> take_number(std::string_view& text, size_t most_digits) {
  int64_t value = 0;
  size_t count = 0;
  for (; count < most_digits && count < text.size() && is_ascii_digit(text[count]); ++count) {
    if (__builtin_mul_overflow(value, 10, &value) || __builtin_add_overflow(value, text[count] - '0', &value))
      return std::nullopt;
  }
  text.remove_prefix(count);
  return count == 0 ? std::nullopt : std::optional(value);
}

// The digits after a decimal point, in billionths. Digits past the ninth are dropped.
inline std::optional<int64_t> take_fraction(std::string_view& text, size_t most_digits) {
  static constexpr std::array<int64_t, 10> scales{1'000'000'000, 100'000'000, 10'000'000, 1'000'000, 100'000,
                                                  10'000,        1'000,       100,        10,        1};
  const size_t available = std::min(most_digits, text.size());
  int64_t value = 0;
  size_t count = 0;
  for (const size_t kept = std::min<size_t>(available, 9); count != kept && is_ascii_digit(text[count]); ++count)
    value = 10 * value + (text[count] - '0');
  if (count == 0) return std::nullopt;
  value *= scales[count];
  if (count == 9) {
    while (count != available && is_ascii_digit(text[count])) ++count;
  }
  text.remove_prefix(count);
  return value;
}

}  // namespace distributary
