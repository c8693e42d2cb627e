// The failures that every FileReader may meet.
#pragma once

#include <fmt/core.h>

#include "distributary/error.h"
#include "engine/base/limits.h"
#include "engine/stage/input_files.h"

namespace distributary {

inline Error file_shrank() {
  return Error::data({"the file shrank while it was being read", "run again once nothing else is writing to it"});
}

inline Error line_too_long() {
  return Error::data({fmt::format("the line is longer than the limit of {} MiB", max_line_bytes >> 20),
                      "check that the file has one message on each line"});
}

}  // namespace distributary
