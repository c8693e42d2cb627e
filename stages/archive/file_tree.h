// Local folders and S3 prefixes as one kind of tree. A folder's path is empty or ends in a slash.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stages/archive/input_file.h"

namespace distributary {

class FileTree {
 public:
  // In S3, a name can be both a file and a folder.
  struct Entry {
    std::optional<InputFile> file = {};
    bool is_folder = false;
    bool is_reachable = true;  // If not, it is taken for a file, and opening it will say what is wrong.
  };

  virtual ~FileTree() = default;

  // Sorted by bytes. None if there is no such folder.
  [[nodiscard]] virtual std::vector<std::string> names_in(const std::string& folder) = 0;
  [[nodiscard]] virtual Entry look_up(const std::string& path) = 0;
  [[nodiscard]] virtual bool is_link(const std::string& /*path*/) { return false; }
  // The same text for all the paths of one folder.
  [[nodiscard]] virtual std::string identity(const std::string& folder) { return folder; }

  [[nodiscard]] bool has_file(const std::string& path) {
    const Entry entry = look_up(path);
    return entry.file && entry.is_reachable;
  }
};

inline std::string_view name_in_path(std::string_view path) { return path.substr(path.rfind('/') + 1); }
inline std::string_view folder_in_path(std::string_view path) { return path.substr(0, path.rfind('/') + 1); }
inline std::string_view folder_above(std::string_view folder) {
  return folder_in_path(folder.substr(0, folder.size() - 1));
}
// The text of a glob before its first wildcard.
inline std::string_view fixed_start(std::string_view glob) { return glob.substr(0, glob.find_first_of("*?[")); }

}  // namespace distributary
