// The inside of a Pipe: a pair of sockets, as a write to one whose reader has gone need not raise SIGPIPE.
#pragma once

#include <atomic>
#include <utility>

#include "distributary/inputs.h"
#include "engine/io/file.h"

namespace distributary {

// It is as visible as its declaration, but its members' types are not.
struct [[gnu::visibility("default")]] Pipe::Ends {
  Ends(File read_end, File write_end) : reading(std::move(read_end)), writing(std::move(write_end)) {}

  File reading;
  File writing;
  mutable std::atomic<bool> taken = false;  // By a run.

  // Makes every write fail, the one that is waiting too.
  [[gnu::visibility("hidden")]] void stop_reading() const;
};

}  // namespace distributary
