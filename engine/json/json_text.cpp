#include "engine/json/json_text.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#include "engine/base/unicode.h"
#include "engine/json/decimal.h"
#include "engine/json/strings.h"
#include "engine/json/vector16.h"

namespace distributary {
namespace {

constexpr size_t most_growth = 7;  // Of DEL, which becomes \\u007f.

// Each backslash and quote is written escaped once more, because the text itself stands in a string.
char* write_unit(char32_t unit, char* at) {
  if (const char letter = escape_letter(unit)) {
    at = std::fill_n(at, letter == '"' || letter == '\\' ? 3 : 2, '\\');
    *at++ = letter;
  } else if (unit >= ' ' && unit <= '~') {
    *at++ = static_cast<char>(unit);
  } else {
    at = std::copy_n(R"(\\u)", 3, at);
    for (int shift = 12; shift >= 0; shift -= 4) *at++ = "0123456789abcdef"[unit >> shift & 15];
  }
  return at;
}

// Copies up to 32 bytes that need no change, and moves both ends past them.
[[gnu::always_inline]] inline void copy_plain(std::string_view& text, char*& at) {
  const uint32_t special = bits_of32(text.data(), [](Vector16 bytes) { return (bytes == '\\') | (bytes > '~'); });
  const size_t plain = std::min(static_cast<size_t>(std::countr_zero(special)), text.size());
  std::memcpy(at, text.data(), 32);
  at += plain;
  text.remove_prefix(plain);
}

// Makes room as it goes, so that a long text takes no more than it needs.
[[gnu::noinline]] char* write_rest(std::string_view text, char* at, Buffer& out) {
  while (!text.empty()) {
    out.end_at(at);
    at = out.reserve(32 + 2 * most_growth);
    if (text[0] != '\\' && static_cast<unsigned char>(text[0]) <= '~') {
      copy_plain(text, at);
      continue;
    }
    const char32_t character = text[0] == '\\' ? take_escape(text) : take_code_point(text);
    if (character > 0xFFFF) at = write_unit(0xD7C0 + (character >> 10), at);
    at = write_unit(character > 0xFFFF ? 0xDC00 + (character & 0x3FF) : character, at);
  }
  return at;
}

// `inside` is what stands between the quotes of a padded JSON string.
[[gnu::always_inline]] inline char* write_string(std::string_view inside, char* at, Buffer& out) {
  at = std::copy_n(R"(\")", 2, at);
  copy_plain(inside, at);
  if (!inside.empty()) at = write_rest(inside, at, out);
  return std::copy_n(R"(\")", 2, at);
}

[[gnu::noinline]] void write_number(const Cell& number, Buffer& out) {
  const std::string_view digits = number.json().substr(number.text[0] == '-' ? 1 : 0);
  const bool spelled_so =
      number.escaped || (!digits.starts_with("0.000000") && std::ranges::none_of(digits, is_ascii_letter));
  const std::optional<Decimal> decimal = spelled_so ? std::nullopt : Decimal::parse(number.json());
  decimal ? out.append(decimal->text()) : out.append_padded(number.json());
}

char* write_container(const Cell& container, char* at, Buffer& out);

// All these write from `at`, which `out` is told of when it must make room. What follows a value fits in its padding.
[[gnu::always_inline]] inline char* write_value(const Cell& value, char* at, Buffer& out) {
  if (value.kind == Kind::string) return write_string({value.text + 1, value.size - 2}, at, out);
  if (is_container(value.kind)) return write_container(value, at, out);
  out.end_at(at);
  value.kind == Kind::number ? write_number(value, out)
                             : out.append_padded(value.json().substr(value.json() == "-0" ? 1 : 0));
  return out.end();
}

char* write_container(const Cell& container, char* at, Buffer& out) {
  const auto make_room = [&] {
    out.end_at(at);
    at = out.reserve(2 * padding);
  };
  const bool is_object = container.kind == Kind::object;
  *at++ = is_object ? '{' : '[';
  for (const Cell& child : Children(container)) {
    make_room();
    if (is_object) {
      const std::string_view label = child.field->label;
      at = write_string({label.data() + 2, label.size() - 4}, at, out);
      *at++ = ':';
    }
    at = write_value(child, at, out);
    *at++ = ',';
  }
  at -= container.extent > 1 ? 1 : 0;
  make_room();
  *at++ = is_object ? '}' : ']';
  return at;
}

}  // namespace

void write_as_json_text(const Cell& value, Buffer& out) {
  char* at = out.reserve(2 * padding);
  *at++ = '"';
  at = write_value(value, at, out);
  *at++ = '"';
  out.end_at(at);
}

}  // namespace distributary
