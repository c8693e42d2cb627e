#pragma once

#include <memory>
#include <optional>
#include <string>

#include "engine/storage/s3_client.h"
#include "stages/archive/file_tree.h"

namespace distributary {

// It fetches one byte; with `may_be_skipped`, only if the keys may not list the object.
[[nodiscard]] std::optional<S3Object> find_object(const std::string& location, bool may_be_skipped);
// The object that an `s3://` argument names, unless it stands for a folder or glob.
[[nodiscard]] std::optional<S3Object> find_named_object(const std::string& argument, bool may_be_skipped);
// Lists all that starts with `prefix` at once. Of the other names in the prefix's own folder it has only those that
// start with `_`, which may be commit markers. Other places are asked for when they are needed.
[[nodiscard]] std::unique_ptr<FileTree> make_s3_tree(const std::string& prefix);

}  // namespace distributary
