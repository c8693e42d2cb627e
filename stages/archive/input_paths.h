#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "distributary/inputs.h"
#include "engine/storage/s3_client.h"

namespace distributary {

struct InputFile {
  std::string path;  // Or only a name, if one of the others is set.
  std::optional<S3Object> in_s3 = {};
  std::optional<std::string_view> in_memory = {};
  std::optional<Pipe> pipe = {};
  std::optional<struct stat> status = {};  // Of a local file, when it was listed.

  [[nodiscard]] bool is_local() const { return !in_s3 && !in_memory && !pipe; }
};

inline bool is_hidden(const std::string& name) { return name.starts_with('.'); }

// The files that the items stand for, in order: a file or `-` as it is, a folder's files at any depth, a glob's
// matches (`**` crosses folders). Folders and globs are sorted by name and leave out hidden files.
// Throws if an item stands for nothing, or there is none.
[[nodiscard]] std::vector<InputFile> expand_inputs(const std::vector<InputItem>& items);

}  // namespace distributary
