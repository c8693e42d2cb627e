#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "distributary/json.h"
#include "engine/base/unicode.h"

namespace distributary {

// One line of the reject file.
inline std::string reject_line(const std::string& file, uint64_t line, const std::string& reason,
                               std::string_view text) {
  Json entry = Json::object({{"file", file}, {"line", line}, {"reason", reason}, {"text", text}});
  if (!is_utf8(text)) entry.set("hex", to_hex(text));
  return entry.dump() + '\n';
}

}  // namespace distributary
