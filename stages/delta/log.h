// The files of a Delta log: their names, which of them make up the latest version, and the actions in them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "distributary/json.h"

namespace distributary::delta {

struct LogFiles {
  std::optional<int64_t> checkpoint_version;
  std::vector<std::string> checkpoint_parts;
  std::vector<int64_t> entries;  // From the checkpoint's own, if it is still there. None if there is no table.
};

// Takes the names in `_delta_log`. Throws if a version is missing.
[[nodiscard]] LogFiles choose_log_files(const std::vector<std::string>& names, const std::string& table);
[[nodiscard]] std::string entry_name(int64_t version);
[[nodiscard]] std::string checkpoint_name(int64_t version);

// An action is an object of one member, as on a line of an entry.
[[nodiscard]] std::vector<Json> read_entry(std::string_view text, const std::string& location);
[[nodiscard]] std::vector<Json> read_checkpoint(std::string_view file, const std::string& location);
[[nodiscard]] std::string write_checkpoint(const std::vector<Json>& actions);

// Paths in the log are URIs, in which `+` is itself.
[[nodiscard]] std::string encode_path(std::string_view path);
// What an object store calls the file at an absolute URI.
[[nodiscard]] std::string location_of(const std::string& uri);

}  // namespace distributary::delta
