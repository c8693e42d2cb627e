#include "engine/json/path.h"

#include <algorithm>

#include "engine/base/hash.h"

namespace distributary {

Path parse_path(std::string_view text) {
  Path path(1);
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '.') {
      path.emplace_back();
    } else {
      if (text.substr(at).starts_with("\\.")) ++at;
      path.back() += text[at];
    }
  }
  return path;
}

std::string dotted(const Path& path) {
  std::string text;
  for (const std::string& name : path) text.append(&name == path.data() ? "" : ".").append(name);
  return text;
}

Path path_of(const Field& field) {
  Path path;
  for (const Field* step = &field; step->parent != nullptr; step = step->parent) path.emplace_back(step->name);
  std::ranges::reverse(path);
  return path;
}

FieldFinder::FieldFinder(const Path& path) {
  for (const std::string& name : path)
    steps_.push_back({name, hash_of(name), static_cast<uint32_t>(steps_.size() + 1)});
}

}  // namespace distributary
