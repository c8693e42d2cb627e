#pragma once

#include <string>
#include <string_view>

#include "engine/json/strings.h"

namespace distributary {

// A message up to the end of its stream's name.
inline std::string message_head(std::string_view type, std::string_view stream) {
  return R"({"type":)" + quote(type) + R"(,"stream":)" + quote(stream);
}

// A whole message with its newline. `members` is a JSON object that is not empty.
inline std::string message_line(std::string_view type, std::string_view stream, std::string_view members) {
  return (message_head(type, stream) + ',').append(members.substr(1)) + '\n';
}

}  // namespace distributary
