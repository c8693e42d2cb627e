#include "engine/base/unicode.h"

#include <simdjson.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

namespace distributary {
namespace {

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

utf8proc_category_t category_of(char32_t code_point) { return utf8proc_category(static_cast<int32_t>(code_point)); }

bool in_categories(char32_t code_point, utf8proc_category_t first, utf8proc_category_t last) {
  const utf8proc_category_t category = category_of(code_point);
  return category >= first && category <= last;
}

}  // namespace

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

char32_t take_code_point(std::string_view& text) {
  const utf8proc_uint8_t* bytes = bytes_of(text);
  int32_t code_point = 0;
  utf8proc_ssize_t size = utf8proc_iterate(bytes, std::ssize(text), &code_point);
  if (size < 0) {
    const bool surrogate =
        text.size() >= 3 && bytes[0] == 0xED && (bytes[1] & 0xE0) == 0xA0 && (bytes[2] & 0xC0) == 0x80;
    code_point = surrogate ? 0xD000 | (bytes[1] & 0x3F) << 6 | (bytes[2] & 0x3F) : 0xFFFD;
    size = surrogate ? 3 : 1;
  }
  text.remove_prefix(static_cast<size_t>(size));
  return static_cast<char32_t>(code_point);
}

void append_code_point(std::string& text, char32_t code_point) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const utf8proc_ssize_t size = utf8proc_encode_char(static_cast<int32_t>(code_point), bytes.data());
  text.append(bytes.begin(), bytes.begin() + size);
}

std::u32string to_code_points(std::string_view text) {
  std::u32string code_points;
  while (!text.empty()) code_points += take_code_point(text);
  return code_points;
}

std::string to_utf8(std::u32string_view code_points) {
  std::string text;
  for (const char32_t code_point : code_points) append_code_point(text, code_point);
  return text;
}

bool is_letter(char32_t code_point) { return in_categories(code_point, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LO); }
bool is_decimal_digit(char32_t code_point) { return category_of(code_point) == UTF8PROC_CATEGORY_ND; }
bool is_combining_mark(char32_t code_point) {
  return in_categories(code_point, UTF8PROC_CATEGORY_MN, UTF8PROC_CATEGORY_ME);
}
bool is_upper(char32_t code_point) { return category_of(code_point) == UTF8PROC_CATEGORY_LU; }
bool is_lower(char32_t code_point) { return category_of(code_point) == UTF8PROC_CATEGORY_LL; }

char32_t to_upper(char32_t code_point) {
  return static_cast<char32_t>(utf8proc_toupper(static_cast<int32_t>(code_point)));
}
char32_t to_lower(char32_t code_point) {
  return static_cast<char32_t>(utf8proc_tolower(static_cast<int32_t>(code_point)));
}

std::string to_lower(std::string_view text) {
  std::string lower;
  while (!text.empty()) append_code_point(lower, to_lower(take_code_point(text)));
  return lower;
}

std::string to_nfc(std::string_view text) {
  if (std::ranges::all_of(text, [](char byte) { return static_cast<unsigned char>(byte) < 0x80; }))
    return std::string(text);
  utf8proc_uint8_t* bytes = nullptr;
  const utf8proc_ssize_t size = utf8proc_map(bytes_of(text), std::ssize(text), &bytes,
                                             static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(bytes, std::free);
  if (size < 0) return std::string(text);  // Text with a lone surrogate has no normal form.
  return {bytes, bytes + size};
}

bool equal_ignoring_ascii_case(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, to_ascii_lower, to_ascii_lower);
}

}  // namespace distributary
