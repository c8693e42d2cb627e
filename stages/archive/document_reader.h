// Reads the `json` format: arrays of records, or records that span lines. Each record becomes one line of a chunk.
#pragma once

#include <cstddef>
#include <memory>

#include "stages/archive/byte_stream.h"
#include "stages/archive/file_reader.h"

namespace distributary {

[[nodiscard]] std::unique_ptr<FileReader> make_document_reader(std::unique_ptr<ByteStream> bytes, size_t chunk_bytes);

}  // namespace distributary
