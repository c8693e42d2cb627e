#include "engine/io/profile_file.h"

#include <unistd.h>

#include <boost/algorithm/string/trim.hpp>
#include <sstream>

#include "engine/base/unicode.h"
#include "engine/io/file.h"

namespace distributary {

Profile read_profile(const std::string& path, std::string_view section) {
  Profile profile;
  if (access(path.c_str(), F_OK) != 0) return profile;
  std::istringstream lines(read_settings_text(path, size_t{16} << 20));
  bool wanted = false;
  size_t key_indent = std::string::npos;
  for (std::string line; std::getline(lines, line);) {
    const size_t indent = line.find_first_not_of(" \t\r");
    if (indent == std::string::npos || is_in("#;", line[indent])) continue;
    if (line[indent] == '[') {
      wanted = boost::trim_copy(line.substr(indent + 1, line.find(']') - indent - 1)) == section;
      key_indent = std::string::npos;
    } else if (const size_t equals = line.find('='); wanted && equals != std::string::npos && indent <= key_indent) {
      profile[to_lower(boost::trim_copy(line.substr(0, equals)))] = boost::trim_copy(line.substr(equals + 1));
      key_indent = indent;
    }
  }
  return profile;
}

}  // namespace distributary
