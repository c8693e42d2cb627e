#include "stages/postgres_output/lock_watch.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/json/strings.h"

namespace distributary::postgres {
namespace {

using namespace std::chrono_literals;

// There must be a look before the timeout.
std::chrono::milliseconds between_looks(std::chrono::milliseconds lock_timeout) {
  return lock_timeout == 0ms ? 1000ms : std::clamp(lock_timeout / 3, 50ms, 1000ms);
}

}  // namespace

std::string describing_sessions(const std::string& pids) {
  // A prepared transaction has no session, and is given as process 0.
  return fmt::format(
      "SELECT string_agg(CASE WHEN pid = 0 THEN 'a prepared transaction' ELSE format('pid %s (user %s, application "
      "%s)', "
      "pid, coalesce(usename, 'none'), coalesce(nullif(application_name, ''), 'unnamed')) END, ' and ') "
      "FROM (SELECT DISTINCT pid FROM ({}) found(pid) ORDER BY pid LIMIT 5) few LEFT JOIN pg_stat_activity USING (pid)",
      pids);
}

LockWatch::~LockWatch() {
  {
    const std::lock_guard lock(mutex_);
    is_ending_ = true;
    if (session_) session_->interrupt();  // A pooler may have queued its question.
  }
  woken_.notify_one();
  if (thread_.joinable()) thread_.join();
}

uint64_t LockWatch::start(Statement statement) {
  const Clock::time_point first_look = Clock::now() + between_looks(statement.lock_timeout);
  const std::lock_guard lock(mutex_);
  if (!thread_.joinable()) thread_ = std::thread([this] { watch(); });
  watched_.emplace(++tickets_, Watched{std::move(statement), first_look});
  if (first_look < wakes_at_) {
    wakes_at_ = first_look;
    woken_.notify_one();
  }
  return tickets_;
}

std::string LockWatch::end(uint64_t ticket) {
  const std::lock_guard lock(mutex_);
  return std::move(watched_.extract(ticket).mapped().holders);
}

void LockWatch::watch() {
  std::unique_lock lock(mutex_);
  while (!is_ending_) {
    const auto next = std::ranges::min_element(watched_, {}, [](const auto& entry) { return entry.second.next_look; });
    if (next != watched_.end() && next->second.next_look <= Clock::now()) {
      look_at(next->first, lock);
      continue;
    }
    if (next == watched_.end()) session_.reset();
    wakes_at_ = next != watched_.end() ? next->second.next_look : Clock::now() + 1s;
    woken_.wait_until(lock, Clock::time_point(wakes_at_));
  }
}

void LockWatch::look_at(uint64_t ticket, std::unique_lock<std::mutex>& lock) {
  constexpr std::chrono::milliseconds worth_a_warning = 2500ms;
  const Statement statement = watched_.at(ticket).statement;
  std::string holders;
  lock.unlock();
  try {
    if (!session_) {
      auto session = std::make_unique<Session>(url_);
      const std::lock_guard to_share(mutex_);
      if (is_ending_) session->interrupt();
      session_ = std::move(session);
    }
    const std::string blockers = fmt::format("SELECT unnest(pg_blocking_pids({}))", statement.pid);
    holders = printable(session_->run(describing_sessions(blockers)).at(0, 0));
    lock.lock();
  } catch (const Error&) {
    // The server may have no connection to spare, which is no reason to end a load.
    lock.lock();
    session_.reset();
  }
  const auto found = watched_.find(ticket);
  if (found == watched_.end()) return;
  Watched& watched = found->second;
  const Clock::time_point now = Clock::now();
  const std::chrono::milliseconds interval = between_looks(statement.lock_timeout);
  watched.next_look = now + interval;
  if (holders.empty()) return watched.waiting_since.reset();
  watched.holders = holders;
  if (!watched.waiting_since) watched.waiting_since = now - interval;
  if (now - *watched.waiting_since < worth_a_warning || std::exchange(watched.has_warned, true)) return;
  lock.unlock();
  warn_({fmt::format("PostgreSQL{}: waiting for a lock, behind {}",
                     statement.subject.empty() ? "" : ", " + statement.subject, holders),
         "the load goes on when that transaction ends; output.lock_timeout limits the wait"});
  lock.lock();
}

}  // namespace distributary::postgres
