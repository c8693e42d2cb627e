// The inside of a Pipe: a pair of sockets, as a write to one whose reader has gone need not raise SIGPIPE.
#pragma once

#include "distributary/inputs.h"
#include "engine/io/file.h"

namespace distributary {

struct [[gnu::visibility("hidden")]] Pipe::Ends {
  File reading;
  File writing;

  // Makes every write fail, the one that is waiting too.
  void stop_reading() const;
};

}  // namespace distributary
