#include "engine/table/member_path.h"

#include "engine/base/look_alike.h"
#include "engine/json/strings.h"

namespace distributary {

std::string path_text(const Path& path) {
  std::string text;
  for (const std::string& name : path) {
    if (!text.empty()) text += '.';
    const std::string quoted = quote(name);
    for (const char byte : name.empty() ? quoted : quoted.substr(1, quoted.size() - 2)) {
      if (byte == '.') text += '\\';
      text += byte;
    }
  }
  return text;
}

std::vector<std::string_view> parts_of(std::string_view path) {
  std::vector<std::string_view> parts;
  size_t start = 0;
  for (size_t at = 0; at < path.size(); at += path[at] == '\\' ? 2U : 1U) {
    if (path[at] != '.') continue;
    parts.push_back(path.substr(start, at - start));
    start = at + 1;
  }
  parts.push_back(path.substr(start));
  return parts;
}

std::string twin_key(std::string_view path) {
  std::string key;
  for (const std::string_view part : parts_of(path)) key.append(spelling_key(part)) += '\n';
  return key;
}

bool are_twins(std::string_view left, std::string_view right) {
  return left == right || twin_key(left) == twin_key(right);
}

}  // namespace distributary
