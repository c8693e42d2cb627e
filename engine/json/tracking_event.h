// Tells the events of Jitsu and Segment, whose `messageId` is a key, from other records.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "engine/json/row.h"

namespace distributary {

// `name` is that of a top-level member.
inline bool marks_tracking_event(std::string_view name, const Cell& value) {
  constexpr std::array<std::string_view, 6> types{"track", "page", "screen", "identify", "group", "alias"};
  std::string decoded;
  return name == "anonymousId" ||
         (name == "type" && value.kind == Kind::string && std::ranges::count(types, value.string(decoded)) != 0);
}

}  // namespace distributary
