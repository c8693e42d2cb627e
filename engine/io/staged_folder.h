// Many files written in a hidden folder and moved into place together.
//
// Text is gathered in memory and each file is open only while it is appended to, so any number of files can be written
// with one descriptor.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/io/file.h"

namespace distributary {

class StagedFolder {
 public:
  explicit StagedFolder(std::string path);
  StagedFolder(const StagedFolder&) = delete;
  StagedFolder& operator=(const StagedFolder&) = delete;
  ~StagedFolder();

  // Returns the number to append to it by.
  size_t add_file(std::string name);
  void append(size_t file, std::string_view text);
  // With `durable`, it returns only once the files would survive a power cut.
  void commit(bool durable);

 private:
  struct StagedFile {
    std::string name;
    std::string gathered;
    bool exists = false;
  };

  void write_out(StagedFile& file, std::string_view more = {});

  std::string path_;
  bool path_exists_;
  std::string hidden_path_;
  std::optional<File> hidden_;
  std::vector<StagedFile> files_;
  size_t gathered_bytes_ = 0;
};

}  // namespace distributary
