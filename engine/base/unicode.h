// Unicode on UTF-8 text, whatever the process's locale. JSON can spell lone surrogates, so they count as code points.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace distributary {

[[nodiscard]] bool is_utf8(std::string_view text);

inline bool is_ascii(std::string_view text) {
  int bits = 0;
  for (const char byte : text) bits |= byte;
  return (bits & 0x80) == 0;
}

// Removes the first code point of `text`, which must not be empty. A malformed byte gives U+FFFD.
char32_t take_code_point(std::string_view& text);
void append_code_point(std::string& text, char32_t code_point);
[[nodiscard]] size_t code_points_in(std::string_view text);
[[nodiscard]] std::u32string to_code_points(std::string_view text);
[[nodiscard]] std::string to_utf8(std::u32string_view code_points);

[[nodiscard]] bool is_letter(char32_t code_point);
[[nodiscard]] bool is_decimal_digit(char32_t code_point);
[[nodiscard]] bool is_combining_mark(char32_t code_point);
[[nodiscard]] bool is_upper(char32_t code_point);
[[nodiscard]] bool is_lower(char32_t code_point);
[[nodiscard]] char32_t to_upper(char32_t code_point);
[[nodiscard]] char32_t to_lower(char32_t code_point);
[[nodiscard]] std::string to_lower(std::string_view text);
[[nodiscard]] std::string to_nfc(std::string_view text);

constexpr bool is_high_surrogate(char32_t unit) { return (unit & ~0x3FFU) == 0xD800; }
constexpr bool is_low_surrogate(char32_t unit) { return (unit & ~0x3FFU) == 0xDC00; }
constexpr bool is_ascii_digit(char byte) { return byte >= '0' && byte <= '9'; }
constexpr char to_ascii_lower(char byte) { return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte + 32) : byte; }
constexpr char to_ascii_upper(char byte) { return byte >= 'a' && byte <= 'z' ? static_cast<char>(byte - 32) : byte; }
// Whether `letter` is one of `letters`.
constexpr bool is_in(std::string_view letters, char letter) { return letters.find(letter) != std::string_view::npos; }
constexpr bool is_ascii_letter(char byte) { return to_ascii_lower(byte) >= 'a' && to_ascii_lower(byte) <= 'z'; }
// Two lower-case digits for each byte.
[[nodiscard]] std::string to_hex(std::string_view bytes);
[[nodiscard]] bool equal_ignoring_ascii_case(std::string_view left, std::string_view right);

}  // namespace distributary
