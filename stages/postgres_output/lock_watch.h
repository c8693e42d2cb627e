// Finds out for whom a slow statement waits. The statement's own connection cannot say, so a thread asks on another.
//
// Threads: any.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "distributary/error.h"
#include "stages/postgres_output/session.h"

namespace distributary::postgres {

// SQL that describes the sessions of these `pids`. Their queries are left out, as those may hold values.
[[nodiscard]] std::string describing_sessions(const std::string& pids);

class LockWatch {
 public:
  struct Statement {
    std::string pid;  // Of the server's process that runs it.
    std::string subject;
    std::chrono::milliseconds lock_timeout;  // Zero for none.
  };

  LockWatch(std::string url, std::function<void(Problem)> warn) : url_(std::move(url)), warn_(std::move(warn)) {}
  LockWatch(const LockWatch&) = delete;
  LockWatch& operator=(const LockWatch&) = delete;
  ~LockWatch();

  [[nodiscard]] uint64_t start(Statement statement);
  // Returns for whom it was last seen to wait, if it was.
  std::string end(uint64_t ticket);

 private:
  using Clock = std::chrono::steady_clock;

  struct Watched {
    Statement statement;
    Clock::time_point next_look;
    std::optional<Clock::time_point> waiting_since = {};
    std::string holders = {};
    bool has_warned = false;
  };

  void watch();
  void look_at(uint64_t ticket, std::unique_lock<std::mutex>& lock);

  std::string url_;
  std::function<void(Problem)> warn_;
  std::mutex mutex_;
  std::condition_variable woken_;
  std::map<uint64_t, Watched> watched_;
  uint64_t tickets_ = 0;
  Clock::time_point wakes_at_ = Clock::time_point::max();
  std::unique_ptr<Session> session_;  // Only while a statement is slow.
  bool is_ending_ = false;
  std::thread thread_;
};

}  // namespace distributary::postgres
