// The path of the member that owns a column, as the text that tables store and show: `user.id`. A dot within a name is
// `\.`, an empty name is `""`, and the other escapes are JSON's.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/json/path.h"

namespace distributary {

[[nodiscard]] std::string path_text(const Path& path);
// Its names, still escaped.
[[nodiscard]] std::vector<std::string_view> parts_of(std::string_view path);
// What twins share: paths that differ only in letter case and word separators, within the same nesting.
[[nodiscard]] std::string twin_key(std::string_view path);
[[nodiscard]] bool are_twins(std::string_view left, std::string_view right);

}  // namespace distributary
