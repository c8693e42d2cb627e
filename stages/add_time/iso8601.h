#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "stages/add_time/instant.h"
#include "stages/add_time/zone.h"

namespace distributary {

// The last date that was read. Neighbouring records mostly share it, and then the calendar need not be consulted.
struct LastDate {
  std::array<char, 10> text{};
  std::optional<int64_t> days;
};

// `YYYY-MM-DD`, `T` or a space, and `HH:MM`; then optional seconds, fraction and zone.
[[nodiscard]] std::optional<Instant> parse_iso8601(std::string_view text, const Zone& default_zone, LastDate& last);

inline std::optional<Instant> parse_iso8601(std::string_view text, const Zone& default_zone) {
  LastDate none;
  return parse_iso8601(text, default_zone, none);
}

}  // namespace distributary
