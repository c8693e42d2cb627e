// Turns SIGINT, SIGTERM and SIGHUP into a request to stop at a line boundary.
#pragma once

#include <atomic>

namespace distributary {

// Also makes a closed pipe and a file-size limit ordinary write errors. Returns the flag that a signal sets.
const std::atomic<bool>& catch_signals();
// The signal that came, or zero.
int caught_signal();

}  // namespace distributary
