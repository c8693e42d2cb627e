// The inside of a Pipe: a pair of sockets, as a write to one whose reader has gone need not raise SIGPIPE.
#pragma once

#include <atomic>
#include <optional>
#include <string_view>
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

  // Returns how many of the bytes were taken, or nothing once the run has ended.
  [[gnu::visibility("hidden")]] std::optional<size_t> send(std::string_view bytes, int flags) const;
  // Makes every write fail, the one that is waiting too.
  [[gnu::visibility("hidden")]] void stop_reading() const;
};

}  // namespace distributary
