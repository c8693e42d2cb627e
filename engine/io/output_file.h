// A file that appears whole or not at all: it is written under a hidden name, and commit() syncs and renames it.
// Stdout, pipes and devices cannot be renamed over, so they are written directly.
#pragma once

#include <span>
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
  // Lets the disk start on a large file early, so that commit() has little to wait for.
  void write(std::span<const std::string_view> pieces);
  void commit();

 private:
  File open(const std::string& path);

  std::string final_path_;
  std::string hidden_path_;  // Empty when there is nothing to rename.
  File file_;
  size_t bytes_held_back_ = 0;
};

inline bool is_standard_stream(const std::string& path) { return path.empty() || path == "-"; }

// A hidden name in `folder` that no other run will choose. First it removes those that killed runs left there.
[[nodiscard]] std::string hidden_path_in(const std::string& folder);
// Call it on a hidden file or folder while that is empty. Other runs then leave it alone for as long as it is open.
void show_in_use(const File& hidden);
// Makes the name of a new or renamed file survive a power cut.
void sync_name(const std::string& path);
// Renames `from` over `to`, whose permissions it takes.
void replace_file(const std::string& from, const std::string& to);

}  // namespace distributary
