#include "engine/base/unicode.h"

#include <simdjson.h>
#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <stdexcept>

namespace distributary {
namespace {

bool in_category(char32_t code_point, uint32_t mask) {
  return (U_GET_GC_MASK(static_cast<UChar32>(code_point)) & mask) != 0;
}

}  // namespace

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

char32_t take_code_point(std::string_view& text) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  const bool surrogate = text.size() >= 3 && bytes[0] == 0xED && (bytes[1] & 0xE0) == 0xA0 && (bytes[2] & 0xC0) == 0x80;
  UChar32 code_point = 0;
  size_t size = 0;
  if (surrogate) {
    U8_NEXT_UNSAFE(bytes, size, code_point);
  } else {
    U8_NEXT_OR_FFFD(bytes, size, text.size(), code_point);  // NOLINT(bugprone-inc-dec-in-conditions): ICU's macro
  }
  text.remove_prefix(size);
  return static_cast<char32_t>(code_point);
}

void append_code_point(std::string& text, char32_t code_point) {
  std::array<uint8_t, U8_MAX_LENGTH> bytes{};
  size_t size = 0;
  U8_APPEND_UNSAFE(bytes, size, code_point);
  text.append(reinterpret_cast<const char*>(bytes.data()), size);
}

size_t code_points_in(std::string_view text) {
  return static_cast<size_t>(std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; }));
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

bool is_letter(char32_t code_point) { return in_category(code_point, U_GC_L_MASK); }
bool is_decimal_digit(char32_t code_point) { return in_category(code_point, U_GC_ND_MASK); }
bool is_combining_mark(char32_t code_point) { return in_category(code_point, U_GC_M_MASK); }
bool is_upper(char32_t code_point) { return in_category(code_point, U_GC_LU_MASK); }
bool is_lower(char32_t code_point) { return in_category(code_point, U_GC_LL_MASK); }
char32_t to_upper(char32_t code_point) { return static_cast<char32_t>(u_toupper(static_cast<UChar32>(code_point))); }
char32_t to_lower(char32_t code_point) { return static_cast<char32_t>(u_tolower(static_cast<UChar32>(code_point))); }

std::string to_lower(std::string_view text) {
  std::string lower;
  if (is_ascii(text)) {
    lower.resize(text.size());
    std::ranges::transform(text, lower.begin(), to_ascii_lower);
    return lower;
  }
  while (!text.empty()) append_code_point(lower, to_lower(take_code_point(text)));
  return lower;
}

std::string to_nfc(std::string_view text) {
  if (is_ascii(text)) return std::string(text);
  std::string normal;
  icu::StringByteSink<std::string> sink(&normal);
  UErrorCode status = U_ZERO_ERROR;
  if (const icu::Normalizer2* nfc = icu::Normalizer2::getNFCInstance(status))
    nfc->normalizeUTF8(0, text, sink, nullptr, status);
  if (U_FAILURE(status) != 0) throw std::runtime_error(u_errorName(status));
  return normal;
}

std::string to_hex(std::string_view bytes) {
  std::string hex(2 * bytes.size(), '0');
  for (size_t at = 0; at < hex.size(); ++at) hex[at] = "0123456789abcdef"[bytes[at / 2] >> (at % 2 == 0 ? 4 : 0) & 15];
  return hex;
}

bool equal_ignoring_ascii_case(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, to_ascii_lower, to_ascii_lower);
}

}  // namespace distributary
