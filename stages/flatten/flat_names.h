// How a path becomes one column name.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "engine/json/path.h"

namespace distributary {

enum class NameStyle : uint8_t { keep, snake, jitsu };

struct FlatNames {
  std::string separator;
  NameStyle style;
  size_t max_length;

  [[nodiscard]] std::string of(const Path& path) const;
};

// Splits at each change of case, keeping capitals together: `HTTPStatus` is `http_status`.
[[nodiscard]] std::string snake_case(std::string_view name);
// Jitsu's rule, which splits at every capital that follows a letter: `userID` is `user_i_d`.
[[nodiscard]] std::string jitsu_case(std::string_view name);

}  // namespace distributary
