// Cuts one file or pipe into chunks of whole lines.
#pragma once

#include <fmt/core.h>

#include "distributary/error.h"
#include "engine/base/limits.h"
#include "engine/stage/chunk.h"

namespace distributary {

class FileReader {
 public:
  virtual ~FileReader() = default;
  // As Source::next.
  virtual bool next(Chunk& chunk) = 0;
};

inline Error file_shrank() {
  return Error::data({"the file shrank while it was being read", "run again once nothing else is writing to it"});
}

inline Error line_too_long() {
  return Error::data({fmt::format("the line is longer than the limit of {} MiB", max_line_bytes >> 20),
                      "check that the file has one message on each line"});
}

}  // namespace distributary
