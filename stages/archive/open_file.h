// Chooses the reader for one file.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "engine/stage/input_files.h"
#include "stages/archive/file_reader.h"
#include "stages/archive/input_file.h"

namespace distributary {

struct ReadingOptions {
  InputFormat format;
  size_t chunk_bytes;
  bool checks_first;  // See checked_stream.h.
  Range text = InputFiles::whole;
};

// Messages call a local file `name`.
[[nodiscard]] std::unique_ptr<FileReader> open_file(const InputFile& input, const std::string& name,
                                                    const ReadingOptions& options);

}  // namespace distributary
