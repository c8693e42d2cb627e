#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/storage/s3_client.h"

namespace distributary {

struct InputFile {
  std::string path;
  std::optional<S3Object> in_s3 = {};
};

// The files that the arguments stand for, in order: a file or `-` as it is, a folder's files at any depth, a glob's
// matches (`**` crosses folders). Folders and globs are sorted by name and leave out hidden files.
// Throws if an argument stands for nothing.
[[nodiscard]] std::vector<InputFile> expand_inputs(const std::vector<std::string>& arguments);

}  // namespace distributary
