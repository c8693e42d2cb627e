#include "engine/base/profiler.h"

#include <algorithm>
#include <chrono>
#include <utility>

namespace distributary {

Profiler::Profiler() : watcher_([this](const std::stop_token& stop) { watch(stop); }) {}

const char* Profiler::keep(std::string name) {
  const std::lock_guard lock(mutex_);
  return names_.insert(std::move(name)).first->c_str();
}

Profiler::Place& Profiler::place_of_this_thread() {
  const std::lock_guard lock(mutex_);
  Place& place = places_[std::this_thread::get_id()];
  place.profiler = this;
  return place;
}

void Profiler::watch(const std::stop_token& stop) {
  constexpr std::chrono::microseconds interval(250);
  for (auto last = std::chrono::steady_clock::now(); !stop.stop_requested();) {
    std::this_thread::sleep_for(interval);
    const auto now = std::chrono::steady_clock::now();
    const double seconds = std::chrono::duration<double>(now - std::exchange(last, now)).count();
    const std::lock_guard lock(mutex_);
    for (const auto& [thread, place] : places_) {
      const char* activity = place.activity.load(std::memory_order_relaxed);
      if (activity == nullptr) continue;
      Share& share = shares_.try_emplace(activity, Share{activity}).first->second;
      share.seconds += seconds;
      if (place.is_serial.load(std::memory_order_relaxed)) share.serial_seconds += seconds;
    }
  }
}

std::vector<Profiler::Share> Profiler::shares() {
  const std::lock_guard lock(mutex_);
  std::vector<Share> shares;
  shares.reserve(shares_.size());
  for (const auto& [activity, share] : shares_) shares.push_back(share);
  std::ranges::stable_sort(shares, std::greater(), &Share::seconds);
  return shares;
}

}  // namespace distributary
