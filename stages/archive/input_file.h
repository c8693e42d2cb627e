#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>
#include <string_view>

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

}  // namespace distributary
