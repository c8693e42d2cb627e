// Reads a plain file in parallel: it hands out byte ranges, and each worker reads the lines that start in its own.
// The file is read up to the size that it had when it was opened. It is not mapped, as a file that shrank would then
// kill the process.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "engine/io/file.h"
#include "stages/archive/file_reader.h"

namespace distributary {

// `part` is as for InputFiles::open.
[[nodiscard]] std::unique_ptr<FileReader> make_range_reader(File file, uint64_t size, Range part, size_t chunk_bytes);

}  // namespace distributary
