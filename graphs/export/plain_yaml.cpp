#include "graphs/export/plain_yaml.h"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include "distributary/error.h"

namespace distributary {

std::map<std::string, std::string> read_plain_yaml(const std::string& text, const std::string& place) {
  std::map<std::string, std::string> scalars;
  try {
    const YAML::Node document = YAML::Load(text);
    if (!document.IsMap()) return scalars;
    for (const auto& outer : document) {
      if (outer.second.IsScalar()) scalars[outer.first.Scalar()] = outer.second.Scalar();
      if (!outer.second.IsMap()) continue;
      for (const auto& inner : outer.second)
        scalars[outer.first.Scalar() + '.' + inner.first.Scalar()] = inner.second.Scalar();
    }
  } catch (const YAML::Exception& failure) {
    throw Error::data(
        {"invalid YAML: " + failure.msg, "correct the file", fmt::format("{}:{}", place, failure.mark.line + 1)});
  }
  return scalars;
}

}  // namespace distributary
