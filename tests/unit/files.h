#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "distributary/error.h"
#include "distributary/json.h"
#include "engine/io/output_file.h"

namespace distributary::testing {

inline std::string read_file(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

inline void write_file(const std::filesystem::path& path, const std::string& text) {
  make_parent_folders(path);
  std::ofstream(path, std::ios::binary) << text;
}

// The lines of a file in tests/data.
inline std::vector<Json> vectors(const std::string& name) {
  std::vector<Json> lines;
  std::ifstream file(std::string(TESTS_FOLDER "/data/") + name);
  for (std::string line; std::getline(file, line);) lines.push_back(Json::parse(line).value_or(Json()));
  return lines;
}

// An empty working folder, for as long as this lives.
class ScratchFolder {
 public:
  ScratchFolder() {
    if (mkdtemp(path_.data()) == nullptr) throw Error::io("create", path_);
    std::filesystem::current_path(path_);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::current_path(previous_, ignored);
    std::filesystem::remove_all(path_, ignored);
  }

 private:
  std::filesystem::path previous_ = std::filesystem::current_path();
  std::string path_ = std::filesystem::temp_directory_path() / "distributary-test-XXXXXX";
};

}  // namespace distributary::testing
