// A point in an input's text, known by all the text before it.
#pragma once

#include <cstdint>
#include <string_view>

namespace distributary {

// The hash is a CRC-64, so that of a whole follows from those of its parts: workers hash their chunks in any order.
struct TextPoint {
  uint64_t bytes = 0;
  uint64_t hash = 0;

  [[nodiscard]] TextPoint after(std::string_view text) const;
  // `part` is where some text would end if nothing came before it.
  [[nodiscard]] TextPoint after(const TextPoint& part) const;

  bool operator==(const TextPoint&) const = default;
  void fields(auto& visit) { visit(bytes, hash); }
};

}  // namespace distributary
