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

constexpr size_t block = 32;
constexpr ptrdiff_t room_for_a_member = 4 * block;  // If its name and value are short.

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
    at = out.reserve(room_for_a_member);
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

[[gnu::always_inline]] inline char* write_word(std::string_view word, char* at) {
  std::memcpy(at, word.data(), word.size());
  return at + word.size();
}

// Copies padded text of at most `block` bytes.
[[gnu::always_inline]] inline char* write_short(std::string_view text, char* at) {
  std::memcpy(at, text.data(), block);
  return at + text.size();
}

// `inside` is what stands between the quotes of a padded JSON string.
[[gnu::always_inline]] inline char* write_string(std::string_view inside, bool is_plain, char* at, Buffer& out) {
  at = write_word(R"(\")", at);
  if (is_plain && inside.size() <= block) [[likely]] {
    at = write_short(inside, at);
  } else {
    at = write_rest(inside, at, out);
  }
  return write_word(R"(\")", at);
}

// Whether the first `block` bytes are ASCII that stands for itself, given that none is a backslash.
[[gnu::always_inline]] inline bool starts_printable(std::string_view text) {
  const uint64_t printable = bits_of32(text.data(), [](Vector16 bytes) { return signed_above(bytes + 1, 0); });
  return static_cast<size_t>(std::countr_zero(~printable)) >= text.size();
}

[[gnu::noinline]] char* write_number(const Cell& number, char* at, Buffer& out) {
  out.end_at(at);
  const std::string_view json = number.json().substr(number.json() == "-0" && number.kind == Kind::integer ? 1 : 0);
  const std::string_view digits = json.substr(json[0] == '-' ? 1 : 0);
  const bool spelled_so = number.kind != Kind::number || number.escaped ||
                          (!digits.starts_with("0.000000") && std::ranges::none_of(digits, is_ascii_letter));
  const std::optional<Decimal> decimal = spelled_so ? std::nullopt : Decimal::parse(json);
  decimal ? out.append(decimal->text()) : out.append_padded(json);
  return out.end();
}

// A quick test that most numbers pass, and all booleans and nulls.
[[gnu::always_inline]] inline bool keeps_its_spelling(const Cell& value) {
  if (value.size > 16 || std::memcmp(value.text, "-0", 2) == 0) return false;
  if (value.kind != Kind::number) return true;
  const uint32_t letters = bits_of(signed_above(load16(value.text), '9'));
  return (letters & ((1U << value.size) - 1)) == 0 && std::memcmp(value.text, "0.000000", 8) != 0;
}

template <bool is_object>
char* write_container(const Cell& container, char* at, Buffer& out);

// All these write from `at`, which `out` is told of when it must make room. What follows a value fits in its padding.
[[gnu::always_inline]] inline char* write_value(const Cell& value, char* at, Buffer& out) {
  if (value.kind == Kind::string) {
    const std::string_view inside(value.text + 1, value.size - 2);
    return write_string(inside, !value.escaped && starts_printable(inside), at, out);
  }
  if (is_container(value.kind))
    return value.kind == Kind::object ? write_container<true>(value, at, out) : write_container<false>(value, at, out);
  return keeps_its_spelling(value) ? write_short(value.json(), at) : write_number(value, at, out);
}

[[gnu::always_inline]] inline char* make_room(char* at, Buffer& out) {
  if (out.limit() - at >= room_for_a_member) [[likely]]
    return at;
  out.end_at(at);
  return out.reserve(room_for_a_member);
}

template <bool is_object>
char* write_container(const Cell& container, char* at, Buffer& out) {
  *at++ = is_object ? '{' : '[';
  for (const Cell& child : Children(container)) {
    at = make_room(at, out);
    if (is_object) {
      const Field& field = *child.field;
      at = write_string({field.label.data() + 2, field.label.size() - 4}, field.has_plain_name, at, out);
      *at++ = ':';
    }
    at = write_value(child, at, out);
    *at++ = ',';
  }
  at = make_room(at - (container.extent > 1 ? 1 : 0), out);
  *at++ = is_object ? '}' : ']';
  return at;
}

}  // namespace

void write_as_json_text(const Cell& value, Buffer& out) {
  char* at = out.reserve(room_for_a_member);
  *at++ = '"';
  at = write_value(value, at, out);
  *at++ = '"';
  out.end_at(at);
}

}  // namespace distributary
