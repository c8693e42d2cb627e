// The INI files in which AWS and Databricks keep credentials.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace distributary {

using Profile = std::map<std::string, std::string>;

// The keys under `[section]`, but not those nested in another key. None if the file or the section is missing.
[[nodiscard]] Profile read_profile(const std::string& path, std::string_view section);

}  // namespace distributary
