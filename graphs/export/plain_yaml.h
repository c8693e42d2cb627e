// YAML that another program owns. Unlike in a pipeline file, `${VAR}` is only text.
#pragma once

#include <map>
#include <string>

namespace distributary {

// The scalars of a map, as `key`, and those of the maps directly in it, as `key.key`. Throws for invalid YAML.
[[nodiscard]] std::map<std::string, std::string> read_plain_yaml(const std::string& text, const std::string& place);

}  // namespace distributary
