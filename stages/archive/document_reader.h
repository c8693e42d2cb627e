// Reads the `json` format: arrays of records, or records that span lines. Each record becomes one line of a chunk.
#pragma once

#include <cstddef>
#include <memory>

#include "engine/io/file.h"
#include "stages/archive/file_reader.h"

namespace distributary {

[[nodiscard]] std::unique_ptr<FileReader> make_document_reader(File file, Input::Reopen reopen, size_t chunk_bytes);

}  // namespace distributary
