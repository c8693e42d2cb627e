// Everything the command says on stderr: errors and warnings, and on a terminal, progress and a closing table.
#pragma once

#include <spdlog/fwd.h>

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "distributary/error.h"
#include "distributary/run.h"
#include "engine/base/profiler.h"

namespace distributary {

class Console {
 public:
  Console();

  void say(const std::string& text);
  void warn(const Problem& problem);
  void report(const Error& error);
  void show_progress(const Summary& summary);
  void show_result(const Summary& summary);
  void show_profile(const std::vector<Profiler::Share>& shares);
  void clear_progress();

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] double elapsed_seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  std::shared_ptr<spdlog::logger> log_;
  bool on_terminal_;
  bool progress_shown_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_progress_ = start_;
};

}  // namespace distributary
