#include "engine/json/strings.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "engine/base/unicode.h"

namespace distributary {
namespace {

constexpr std::string_view escape_letters = "\"\\bfnrt";
constexpr std::string_view escaped_characters = "\"\\\b\f\n\r\t";

}  // namespace

char escape_letter(char32_t character) {
  const size_t at = character < 0x80 ? escaped_characters.find(static_cast<char>(character)) : std::string_view::npos;
  return at == std::string_view::npos ? '\0' : escape_letters[at];
}

void append_quoted(std::string& json, std::string_view text) {
  json += '"';
  while (!text.empty()) {
    const auto plain = static_cast<size_t>(std::ranges::find_if_not(text, is_plain_byte) - text.begin());
    json.append(text.data(), plain);
    if (plain == text.size()) break;
    text.remove_prefix(plain);
    const char32_t character = take_code_point(text);
    if (const char letter = escape_letter(character)) {
      (json += '\\') += letter;
    } else if (character < ' ' || is_high_surrogate(character) || is_low_surrogate(character)) {
      json += fmt::format("\\u{:04x}", static_cast<uint32_t>(character));
    } else {
      append_code_point(json, character);
    }
  }
  json += '"';
}

std::string quote(std::string_view text) {
  std::string json;
  json.reserve(text.size() + 2);
  append_quoted(json, text);
  return json;
}

std::string printable(std::string_view text) {
  const std::string json = quote(text);
  return json.substr(1, json.size() - 2);
}

char16_t take_escape(std::string_view& escaped) {
  const char letter = escaped[1];
  uint16_t unit = '/';
  if (letter == 'u') {
    std::from_chars(escaped.data() + 2, escaped.data() + 6, unit, 16);
  } else if (letter != '/') {
    unit = static_cast<unsigned char>(escaped_characters[escape_letters.find(letter)]);
  }
  escaped.remove_prefix(letter == 'u' ? 6 : 2);
  return unit;
}

void unescape(std::string_view escaped, std::string& text) {
  text.clear();
  for (size_t plain = escaped.find('\\'); plain != std::string_view::npos; plain = escaped.find('\\')) {
    text += escaped.substr(0, plain);
    escaped.remove_prefix(plain);
    char32_t character = take_escape(escaped);
    if (std::string_view rest = escaped; is_high_surrogate(character) && rest.starts_with('\\')) {
      if (const char32_t low = take_escape(rest); is_low_surrogate(low)) {
        character = 0x10000 + ((character & 0x3FF) << 10 | (low & 0x3FF));
        escaped = rest;
      }
    }
    append_code_point(text, character);
  }
  text += escaped;
}

}  // namespace distributary
