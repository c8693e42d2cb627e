// Cuts a pipe, a compressed file or an object in S3 into chunks of whole lines.
#pragma once

#include <cstddef>
#include <memory>

#include "stages/archive/byte_stream.h"
#include "stages/archive/file_reader.h"

namespace distributary {

[[nodiscard]] std::unique_ptr<FileReader> make_line_reader(std::unique_ptr<ByteStream> bytes, size_t chunk_bytes);

}  // namespace distributary
