// Gives a part of a text that can only be read from its start.
#pragma once

#include <memory>

#include "stages/archive/file_reader.h"

namespace distributary {

// `part` is as for InputFiles::open. The reader's chunks must come with their text.
[[nodiscard]] std::unique_ptr<FileReader> clipped(std::unique_ptr<FileReader> reader, Range part);

}  // namespace distributary
