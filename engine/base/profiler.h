// Tells where a run's time goes. Each thread says what it is doing, and the profiler looks at them all, often.
//
// Reading a clock around every step would take as long as the steps; saying what one does is a single store.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <vector>

namespace distributary {

class Profiler {
 public:
  struct Share {
    std::string activity;
    double seconds = 0;         // Of all threads together.
    double serial_seconds = 0;  // Of those, the ones that more threads would not share.
  };

  Profiler();
  // The one that the calling thread works under, or null.
  [[nodiscard]] static Profiler* current() { return current_place != nullptr ? current_place->profiler : nullptr; }
  // A name for an Activity, which lasts as long as the profiler.
  [[nodiscard]] const char* keep(std::string name);
  // The largest first.
  [[nodiscard]] std::vector<Share> shares();

 private:
  friend class Activity;

  struct Place {
    Profiler* profiler = nullptr;
    std::atomic<const char*> activity = nullptr;
    std::atomic<bool> is_serial = false;
  };

  Place& place_of_this_thread();
  void watch(const std::stop_token& stop);

  static inline thread_local Place* current_place = nullptr;
  std::mutex mutex_;
  std::set<std::string> names_;
  std::map<std::thread::id, Place> places_;
  std::map<std::string, Share> shares_;
  std::jthread watcher_;  // Last, so that it has ended before the rest is destroyed.
};

// What this thread does until the end of the scope. A null name is being idle. With no profiler, it costs one test.
class Activity {
 public:
  enum class Pace : bool { parallel, serial };

  // Part of the activity around it.
  explicit Activity(const char* name) : Activity(Profiler::current_place, name) {}
  // A task, on any thread.
  Activity(Profiler* profiler, const char* name, Pace pace)
      : Activity(profiler != nullptr ? &profiler->place_of_this_thread() : nullptr, name) {
    if (place_ != nullptr) place_->is_serial.store(pace == Pace::serial, std::memory_order_relaxed);
  }
  Activity(const Activity&) = delete;
  Activity& operator=(const Activity&) = delete;

  ~Activity() {
    if (place_ == nullptr) return;
    place_->activity.store(outer_name_, std::memory_order_relaxed);
    place_->is_serial.store(outer_is_serial_, std::memory_order_relaxed);
    Profiler::current_place = outer_place_;
  }

 private:
  Activity(Profiler::Place* place, const char* name) : place_(place) {
    if (place == nullptr) return;
    outer_place_ = Profiler::current_place;
    outer_name_ = place->activity.load(std::memory_order_relaxed);
    outer_is_serial_ = place->is_serial.load(std::memory_order_relaxed);
    place->activity.store(name, std::memory_order_relaxed);
    Profiler::current_place = place;
  }

  Profiler::Place* place_;
  Profiler::Place* outer_place_ = nullptr;
  const char* outer_name_ = nullptr;
  bool outer_is_serial_ = false;
};

}  // namespace distributary
