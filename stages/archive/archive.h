// The source: files, local or in S3, memory and pipes, plain or compressed, read in order as one archive.
//
// Threads: serial, but workers read a plain file's ranges.
// Failure: it is reported after the good text before it.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "distributary/inputs.h"
#include "engine/io/file_claims.h"
#include "engine/stage/source.h"
#include "stages/archive/input_paths.h"

namespace distributary {

// Files are listed now, and opened when their turn comes. For `checks_first`, see checked_stream.h.
[[nodiscard]] std::unique_ptr<Source> open_archive(const std::vector<InputItem>& items, InputFormat format,
                                                   size_t chunk_bytes, FileClaims& claims, bool checks_first = false);
// It lists no file, but opens those that a plan names.
[[nodiscard]] std::unique_ptr<Source> empty_archive(InputFormat format, size_t chunk_bytes, FileClaims& claims);

}  // namespace distributary
