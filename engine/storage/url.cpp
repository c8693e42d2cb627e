#include "engine/storage/url.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <filesystem>

#include "engine/base/unicode.h"

namespace distributary {
namespace {

bool is_alphanumeric_or_in(std::string_view others, char byte) {
  return is_ascii_letter(byte) || is_ascii_digit(byte) || is_in(others, byte);
}

}  // namespace

std::string percent_encode(std::string_view text, std::string_view kept) {
  std::string encoded;
  for (const char byte : text) {
    if (is_alphanumeric_or_in("-._~", byte) || is_in(kept, byte)) {
      encoded += byte;
    } else {
      encoded += fmt::format("%{:02X}", static_cast<unsigned char>(byte));
    }
  }
  return encoded;
}

std::string percent_decode(std::string_view text) {
  std::string decoded;
  for (size_t at = 0; at < text.size(); ++at) {
    uint8_t byte = 0;
    const char* digits = text.data() + at + 1;
    const bool escape =
        text[at] == '%' && at + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    decoded += escape ? static_cast<char>(byte) : text[at];
    if (escape) at += 2;
  }
  return decoded;
}

std::string encode_query(const Query& query) {
  std::string encoded;
  for (const auto& [name, value] : query)
    encoded += fmt::format("{}{}={}", encoded.empty() ? "" : "&", percent_encode(name), percent_encode(value));
  return encoded;
}

bool is_url(std::string_view text) {
  const size_t end = text.find(":/");
  return end != std::string_view::npos && is_ascii_letter(text[0]) &&
         std::ranges::all_of(text.substr(0, end), [](char byte) { return is_alphanumeric_or_in("+-.", byte); });
}

std::string uri_of(const std::string& location) {
  if (is_url(location)) return percent_encode(location, "/=:@");
  return "file://" + percent_encode(std::filesystem::absolute(location).lexically_normal().native(), "/=");
}

std::string without_final_slashes(std::string text) {
  text.erase(text.find_last_not_of('/') + 1);
  return text;
}

}  // namespace distributary
