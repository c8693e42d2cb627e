// A fuzz target for each parser. Each takes any bytes, throws std::logic_error if the answer is wrong, and opens no
// path or URL that the bytes name.
#pragma once

#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace distributary::fuzz {

void messages(std::string_view bytes);
void expressions(std::string_view bytes);
void time_formats(std::string_view bytes);
void templates(std::string_view bytes);
void delta_log(std::string_view bytes);

inline const std::map<std::string, void (*)(std::string_view)> targets{{"messages", messages},
                                                                       {"expressions", expressions},
                                                                       {"time_formats", time_formats},
                                                                       {"templates", templates},
                                                                       {"delta_log", delta_log}};

inline void require(bool holds, const char* claim) {
  if (!holds) throw std::logic_error(claim);
}

// Takes the text up to the next `separator` off `rest`.
inline std::string_view take_part(std::string_view& rest, char separator = '\n') {
  const std::string_view part = rest.substr(0, rest.find(separator));
  rest.remove_prefix(part.size() == rest.size() ? part.size() : part.size() + 1);
  return part;
}

}  // namespace distributary::fuzz
