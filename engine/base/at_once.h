// For work that mostly waits, on a disk or a server.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <future>
#include <vector>

namespace distributary {

// Calls `work` with each number below `count`, some at once. Throws what one of the calls threw.
void for_each_at_once(size_t count, const auto& work) {
  constexpr size_t most_threads = 8;
  constexpr size_t worth_a_thread = 4;
  std::atomic<size_t> next = 0;
  const auto take_turns = [&] {
    for (size_t at = next++; at < count; at = next++) work(at);
  };
  std::vector<std::future<void>> others;
  while (others.size() + 1 < std::min(most_threads, count / worth_a_thread))
    others.push_back(std::async(std::launch::async, take_turns));
  take_turns();
  for (std::future<void>& other : others) other.get();
}

}  // namespace distributary
