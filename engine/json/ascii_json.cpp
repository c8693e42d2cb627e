#include "engine/json/ascii_json.h"

#include <fmt/core.h>
#include <unicode/utf16.h>

#include <cstdint>

#include "engine/base/unicode.h"

namespace distributary {

std::string as_ascii_json(std::string_view json) {
  if (is_ascii(json)) return std::string(json);
  std::string ascii;
  while (!json.empty()) {
    const auto character = static_cast<uint32_t>(take_code_point(json));
    if (character < 0x80) {
      ascii += static_cast<char>(character);
    } else if (U_IS_BMP(character)) {
      ascii += fmt::format("\\u{:04x}", character);
    } else {
      ascii += fmt::format("\\u{:04x}\\u{:04x}", uint32_t{U16_LEAD(character)}, uint32_t{U16_TRAIL(character)});
    }
  }
  return ascii;
}

}  // namespace distributary
