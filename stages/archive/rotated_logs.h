// Tells, by their names, which files are earlier generations of a log. Times are not used, since copying changes them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace distributary {

struct Rotation {
  std::string live_path;               // `app.log`, which need not exist.
  std::optional<uint32_t> count = {};  // Of `app.log.2`, where higher is older. None for `app.log-20250304`.
};

using HasFile = std::function<bool(const std::string& path)>;

// An answer for each path. `has_file` is asked about a live log that is not among them.
[[nodiscard]] std::vector<std::optional<Rotation>> find_rotations(const std::vector<std::string_view>& paths,
                                                                  const HasFile& has_file);

}  // namespace distributary
