#include "engine/storage/retry.h"

#include <cctz/time_zone.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <optional>
#include <random>
#include <thread>

namespace distributary {
namespace {

using namespace std::chrono_literals;
using std::chrono::milliseconds;

// Retry-After is a number of seconds, or a date.
std::optional<milliseconds> requested_wait(const HttpResponse& response) {
  const std::string text = response.header("retry-after");
  if (text.empty()) return std::nullopt;
  if (uint32_t seconds = 0; std::from_chars(text.data(), text.data() + text.size(), seconds).ec == std::errc())
    return std::chrono::seconds(seconds);
  cctz::time_point<cctz::seconds> date;
  if (!cctz::parse("%a, %d %b %Y %H:%M:%S GMT", text, cctz::utc_time_zone(), &date)) return std::nullopt;
  return date - std::chrono::floor<milliseconds>(std::chrono::system_clock::now());
}

milliseconds backoff(int failures) {
  thread_local std::minstd_rand random(std::random_device{}());
  const int longest = std::min(50 << std::min(failures, 10), 20'000);
  return milliseconds(std::uniform_int_distribution(longest / 2, longest)(random));
}

}  // namespace

HttpResponse with_retries(const std::function<HttpResponse()>& send, int attempts,
                          const std::function<bool(const HttpResponse&)>& is_transient) {
  milliseconds patience = 5min;
  for (int failures = 0, sendings = 0;;) {
    HttpResponse response = send();
    response.sendings = sendings += response.sendings;
    if (!is_transient(response)) return response;
    if (const std::optional<milliseconds> wait = requested_wait(response); wait && *wait > 0ms) {
      if (*wait > patience) return response;
      patience -= *wait;
      std::this_thread::sleep_for(*wait);
    } else {
      if (++failures >= attempts) return response;
      std::this_thread::sleep_for(backoff(failures));
    }
  }
}

}  // namespace distributary
