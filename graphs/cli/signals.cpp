#include "graphs/cli/signals.h"

#include <unistd.h>

#include <csignal>
#include <string_view>
#include <tuple>

namespace distributary {
namespace {

std::atomic<bool> stop_requested = false;
std::atomic<int> first_signal = 0;

void on_signal(int signal) {
  if (signal == SIGALRM) {
    // A reader that has stalled keeps the run from reaching a line boundary.
    constexpr std::string_view message = "distributary: error: the run was interrupted while it waited to write\n";
    std::ignore = write(STDERR_FILENO, message.data(), message.size());
    _exit(128 + (first_signal != 0 ? first_signal.load() : signal));
  }
  constexpr unsigned seconds_of_grace = 3;
  if (int none = 0; first_signal.compare_exchange_strong(none, signal)) alarm(seconds_of_grace);
  stop_requested = true;
}

void handle(int signal, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
}

}  // namespace

void make_failed_writes_errors() {
  for (const int signal : {SIGPIPE, SIGXFSZ}) handle(signal, SIG_IGN);
}

const std::atomic<bool>& catch_signals() {
  make_failed_writes_errors();
  for (const int signal : {SIGINT, SIGTERM, SIGALRM}) handle(signal, on_signal);
  // nohup ignores it on purpose.
  if (struct sigaction inherited{}; sigaction(SIGHUP, nullptr, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
    handle(SIGHUP, on_signal);
  return stop_requested;
}

int caught_signal() { return first_signal; }

}  // namespace distributary
