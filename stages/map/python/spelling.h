// str() and repr().
#pragma once

#include <string>

#include "stages/map/python/value.h"

namespace distributary::python {

// Each appends to `out`.
void write_str(Value value, std::string& out);
void write_repr(Value value, std::string& out, bool ascii_only = false);

inline std::string str(Value value) {
  std::string text;
  write_str(value, text);
  return text;
}

// Raises if text that is being built has passed the limit. A value can hold another many times over.
void check_size(const std::string& text);

}  // namespace distributary::python
