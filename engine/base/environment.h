#pragma once

#include <cstdlib>
#include <initializer_list>
#include <string>

namespace distributary {

// The first of these variables that is set and not empty, or else the empty text.
inline std::string from_environment(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const char* value = secure_getenv(name);
    if (value != nullptr && *value != '\0') return value;
  }
  return {};
}

}  // namespace distributary
