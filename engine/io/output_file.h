// A file that appears whole or not at all: it is written under a hidden name and renamed by commit().
// Stdout, pipes and devices cannot be renamed over, so they are written directly.
#pragma once

#include <string>

#include "engine/io/file.h"

namespace distributary {

class OutputFile {
 public:
  // An empty path, or `-`, is stdout.
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  [[nodiscard]] const File& file() const { return file_; }
  void commit();

 private:
  File open(const std::string& path);

  std::string final_path_;
  std::string hidden_path_;  // Empty when there is nothing to rename.
  File file_;
};

inline bool is_standard_stream(const std::string& path) { return path.empty() || path == "-"; }

// A hidden name in `folder` that no other run will choose.
[[nodiscard]] std::string hidden_path_in(const std::string& folder);
// Renames `from` over `to`, whose permissions it takes.
void replace_file(const std::string& from, const std::string& to);

}  // namespace distributary
