// The order in which the files of a folder or glob are read.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "stages/archive/rotated_logs.h"

namespace distributary {

// Indexes into `paths`: by bytes, but numbers by value, and rotated logs oldest first where their live log belongs.
// It does not depend on the order that they come in.
[[nodiscard]] std::vector<size_t> reading_order(const std::vector<std::string_view>& paths, const HasFile& has_file);

}  // namespace distributary
