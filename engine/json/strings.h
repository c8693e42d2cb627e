// The spelling of JSON strings.
#pragma once

#include <string>
#include <string_view>

namespace distributary {

// Printable ASCII that needs no escape.
inline constexpr auto is_plain_byte = [](char byte) -> bool {
  return (byte >= ' ') & (byte <= '~') & (byte != '"') & (byte != '\\');
};

inline bool is_plain(std::string_view text) {
  bool plain = true;
  for (const char byte : text) plain &= is_plain_byte(byte);
  return plain;
}

// `text` as a JSON string, quotes included. Messages use it too, so that a user's text cannot garble them.
[[nodiscard]] std::string quote(std::string_view text);
void append_quoted(std::string& json, std::string_view text);

// `text` with control characters escaped, for a terminal.
[[nodiscard]] std::string printable(std::string_view text);

// Decodes the inside of a valid JSON string into `text`. A lone surrogate is kept, as three bytes.
void unescape(std::string_view escaped, std::string& text);

// Removes the valid escape that starts `escaped` and returns the UTF-16 unit that it stands for.
char16_t take_escape(std::string_view& escaped);

// The letter after the backslash, for a character with a two-character escape; otherwise zero.
[[nodiscard]] char escape_letter(char32_t character);

}  // namespace distributary
