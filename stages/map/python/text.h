// UTF-8 text, counted in code points as Python counts it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "engine/base/unicode.h"

namespace distributary::python {

inline bool is_continuation(char byte) { return (byte & 0xC0) == 0x80; }

// take_code_point, without a call for ASCII.
inline char32_t take_letter(std::string_view& text) {
  const auto byte = static_cast<unsigned char>(text[0]);
  if (byte >= 0x80) return take_code_point(text);
  text.remove_prefix(1);
  return byte;
}

// The bytes of the first and of the last code point. `text` must not be empty.
[[nodiscard]] std::string_view first_letter(std::string_view text);
[[nodiscard]] std::string_view last_letter(std::string_view text);

[[nodiscard]] int64_t length_of(std::string_view text);
// Where the code point with that index starts; the size, if there are fewer.
[[nodiscard]] size_t offset_of(std::string_view text, int64_t index);

[[nodiscard]] bool is_space(char32_t letter);
[[nodiscard]] bool is_printable(char32_t letter);
[[nodiscard]] std::string_view strip_spaces(std::string_view text, bool left = true, bool right = true);

// `text` with `before` and `after` copies of `fill` around it.
[[nodiscard]] std::string padded(std::string_view text, std::string_view fill, int64_t before, int64_t after);

}  // namespace distributary::python
