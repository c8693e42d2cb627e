#pragma once

#include <string>
#include <string_view>

#include "engine/json/strings.h"

namespace distributary {

// A message up to the comma after its stream's name, and then `more`. `type` needs no escapes.
inline std::string message_head(std::string_view type, std::string_view stream, std::string_view more = {}) {
  constexpr size_t punctuation = 32;
  std::string head;
  head.reserve(punctuation + type.size() + stream.size() + more.size());
  head.append(R"({"type":")").append(type).append(R"(","stream":)");
  append_quoted(head, stream);
  head.append(",").append(more);
  return head;
}

// A whole message with its newline. `members` is a JSON object that is not empty.
inline std::string message_line(std::string_view type, std::string_view stream, std::string_view members) {
  return message_head(type, stream, members.substr(1)) + '\n';
}

}  // namespace distributary
