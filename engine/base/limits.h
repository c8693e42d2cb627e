#pragma once

#include <cstddef>

namespace distributary {

inline constexpr size_t max_line_bytes = size_t{512} << 20;
inline constexpr unsigned max_nesting = 1024;
inline constexpr size_t max_threads = 1024;

}  // namespace distributary
