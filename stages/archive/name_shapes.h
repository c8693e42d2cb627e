// Parts of file names that are known by their shape.
#pragma once

#include <algorithm>
#include <cctype>
#include <string_view>

namespace distributary {

inline constexpr std::string_view decimal_digits = "0123456789";
inline constexpr std::string_view uuid_shape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";

inline bool starts_with_uuid(std::string_view text) {
  return std::ranges::equal(uuid_shape, text.substr(0, uuid_shape.size()), [](char wanted, unsigned char letter) {
    return wanted == '-' ? letter == '-' : std::isxdigit(letter) != 0;
  });
}

}  // namespace distributary
