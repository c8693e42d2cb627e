// Turns SIGINT, SIGTERM and SIGHUP into a request to stop at a line boundary.
#pragma once

#include <atomic>

namespace distributary {

// A closed pipe and a file-size limit would otherwise end the process.
void make_failed_writes_errors();
// Does that too. Returns the flag that a signal sets.
const std::atomic<bool>& catch_signals();
// The signal that came, or zero.
int caught_signal();

}  // namespace distributary
