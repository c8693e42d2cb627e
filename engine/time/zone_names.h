#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace distributary {

// Seconds east of UTC for an abbreviation (`jst`) or the region in a Windows zone name (`eastern`), in lower case.
[[nodiscard]] std::optional<int64_t> offset_of_name(std::string_view name);

}  // namespace distributary
