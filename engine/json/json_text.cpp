#include "engine/json/json_text.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "engine/base/unicode.h"
#include "engine/json/decimal.h"
#include "engine/json/strings.h"
#include "engine/json/vector16.h"

namespace distributary {
namespace {

// Each backslash and quote is written escaped once more, because the text itself stands in a string.
void write_unit(char32_t unit, Buffer& out) {
  char* at = out.reserve(7);
  if (const char letter = escape_letter(unit)) {
    at = std::fill_n(at, letter == '"' || letter == '\\' ? 3 : 2, '\\');
    *at++ = letter;
  } else if (unit >= ' ' && unit <= '~') {
    *at++ = static_cast<char>(unit);
  } else {
    at = std::copy_n(R"(\\u)", 3, at);
    for (int shift = 12; shift >= 0; shift -= 4) *at++ = "0123456789abcdef"[unit >> shift & 15];
  }
  out.end_at(at);
}

// `inside` is what stands between the quotes of a padded JSON string.
void write_string(std::string_view inside, Buffer& out) {
  out.append("\\\"");
  for (;;) {
    const uint32_t special = bits_of32(inside.data(), [](Vector16 bytes) { return (bytes == '\\') | (bytes > '~'); });
    const size_t plain = std::min(static_cast<size_t>(std::countr_zero(special)), inside.size());
    out.append_padded(inside.substr(0, plain));
    inside.remove_prefix(plain);
    if (inside.empty()) break;
    if (special == 0) continue;
    const char32_t character = inside[0] == '\\' ? take_escape(inside) : take_code_point(inside);
    if (character > 0xFFFF) write_unit(0xD7C0 + (character >> 10), out);
    write_unit(character > 0xFFFF ? 0xDC00 + (character & 0x3FF) : character, out);
  }
  out.append("\\\"");
}

void write_number(const Cell& number, Buffer& out) {
  const std::string_view digits = number.json().substr(number.text[0] == '-' ? 1 : 0);
  const bool spelled_so =
      number.escaped || (!digits.starts_with("0.000000") && std::ranges::none_of(digits, is_ascii_letter));
  const std::optional<Decimal> decimal = spelled_so ? std::nullopt : Decimal::parse(number.json());
  decimal ? out.append(decimal->text()) : out.append_padded(number.json());
}

void write_value(const Cell& value, Buffer& out) {
  switch (value.kind) {
    case Kind::string:
      return write_string({value.text + 1, value.size - 2}, out);
    case Kind::integer:
      return out.append_padded(value.json().substr(value.json() == "-0" ? 1 : 0));
    case Kind::number:
      return write_number(value, out);
    case Kind::null:
    case Kind::boolean:
      return out.append_padded(value.json());
    case Kind::array:
    case Kind::object:
      break;
  }
  out.append(value.kind == Kind::object ? '{' : '[');
  for (const Cell& child : Children(value)) {
    if (&child != &value + 1) out.append(',');
    if (value.kind == Kind::object) {
      write_string(child.field->label.substr(2, child.field->label.size() - 4), out);
      out.append(':');
    }
    write_value(child, out);
  }
  out.append(value.kind == Kind::object ? '}' : ']');
}

}  // namespace

void write_as_json_text(const Cell& value, Buffer& out) {
  out.append('"');
  write_value(value, out);
  out.append('"');
}

}  // namespace distributary
