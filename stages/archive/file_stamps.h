// Learns where a file really is, and its stamp, without opening it.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "engine/stage/input_files.h"
#include "stages/archive/input_file.h"

namespace distributary {

class FileStamper {
 public:
  explicit FileStamper(InputFormat format) : holds_documents_(format == InputFormat::json) {}

  // It has no path if it is there, and is neither a regular file nor an object.
  [[nodiscard]] StampedFile describe(const InputFile& file);
  [[nodiscard]] std::optional<StampedFile> find(const std::string& path);

 private:
  bool holds_documents_;
  std::unordered_map<std::string, std::string> resolved_folders_;
};

}  // namespace distributary
