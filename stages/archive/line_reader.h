// Cuts a pipe or a compressed file into chunks of whole lines.
#pragma once

#include <cstddef>
#include <memory>

#include "engine/io/file.h"
#include "stages/archive/file_reader.h"

namespace distributary {

[[nodiscard]] std::unique_ptr<FileReader> make_line_reader(File file, Input::Reopen reopen, size_t chunk_bytes);

}  // namespace distributary
