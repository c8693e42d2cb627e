#pragma once

#include <optional>
#include <string_view>

#include "stages/add_time/instant.h"
#include "stages/add_time/zone.h"

namespace distributary {

// `YYYY-MM-DD`, `T` or a space, and `HH:MM`; then optional seconds, fraction and zone.
[[nodiscard]] std::optional<Instant> parse_iso8601(std::string_view text, const Zone& default_zone);

}  // namespace distributary
