#pragma once

#include <string>
#include <vector>

#include "engine/storage/s3_client.h"

namespace distributary {

// The objects that an `s3://` argument stands for, by the rules for local files, folders and globs.
[[nodiscard]] std::vector<S3Object> find_s3_inputs(const std::string& argument);

}  // namespace distributary
