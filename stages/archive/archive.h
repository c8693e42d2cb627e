// The source: files, folders, globs and stdin, local or in S3, plain or compressed, read in order as one archive.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "engine/io/file_claims.h"
#include "engine/stage/source.h"

namespace distributary {

// No arguments means stdin. Files are listed now, and opened when their turn comes.
[[nodiscard]] std::unique_ptr<Source> open_archive(const std::vector<std::string>& arguments, InputFormat format,
                                                   size_t chunk_bytes, FileClaims& claims);

}  // namespace distributary
