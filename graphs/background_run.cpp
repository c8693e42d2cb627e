#include <atomic>
#include <future>
#include <utility>

#include "distributary/pipeline.h"

namespace distributary {

struct BackgroundRun::State {
  std::atomic<bool> cancelled = false;
  Summary summary;
  std::shared_future<void> ended;
};

BackgroundRun::BackgroundRun(Pipeline pipeline, RunRequest request) : state_(std::make_unique<State>()) {
  request.controls.cancelled = &state_->cancelled;
  state_->ended = std::async(std::launch::async, [own = std::move(pipeline), asked = std::move(request),
                                                  &summary = state_->summary] { own.run(asked, summary); });
}

BackgroundRun::~BackgroundRun() {
  cancel();
  state_->ended.wait();
}

void BackgroundRun::cancel() { state_->cancelled = true; }

bool BackgroundRun::wait_for(std::chrono::milliseconds time) const {
  return state_->ended.wait_for(time) == std::future_status::ready;
}

const Summary& BackgroundRun::finish() const {
  state_->ended.get();
  return state_->summary;
}

const Summary& BackgroundRun::summary() const { return state_->summary; }

}  // namespace distributary
