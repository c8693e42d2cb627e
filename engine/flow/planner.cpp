#include "engine/flow/planner.h"

#include <fmt/core.h>

#include "engine/base/names.h"
#include "engine/base/profiler.h"
#include "engine/json/strings.h"
#include "engine/removal/stream_guard.h"

namespace distributary {
namespace {

void check_keys(const Stream& stream) {
  for (const std::string& key : stream.schema->keys()) {
    if (stream.schema->body()["properties"].find(key) != nullptr) continue;
    throw Error::configuration(
        {fmt::format("the key {} of stream {} is not among its properties", quote(key), quote(stream.name)),
         suggest(key, stream.schema->paths())});
  }
}

class ProfiledStep final : public Step {
 public:
  ProfiledStep(std::unique_ptr<Step> step, const char* name) : step_(std::move(step)), name_(name) {}

  Outcome apply(Record& record) override {
    const Activity activity(name_);
    return step_->apply(record);
  }
  std::span<Route> branches() override { return step_->branches(); }
  [[nodiscard]] bool only_forwards() const override { return step_->only_forwards(); }
  void declare(Record& record) override { step_->declare(record); }
  void recall(std::vector<const Stream*>& streams) override { step_->recall(streams); }

 private:
  std::unique_ptr<Step> step_;
  const char* name_;
};

}  // namespace

Route Planner::plan(Stream stream, size_t first_stage) {
  const Activity activity("plan new streams and schemas");
  if (stream.schema->knowledge() == Schema::Knowledge::inferred) weigh(stream.name, *stream.schema);
  Chain chain;
  chain.steps.reserve(state_.scopes.size());
  for (size_t stage = first_stage; stage < state_.scopes.size(); ++stage) {
    if (!state_.scopes[stage].covers(stream.name, stream.rider)) {
      guard_outside(stage, stream, chain);
      continue;
    }
    Segment unshared;
    const Segment& next = segment(stage, stream, unshared);
    chain.steps.insert(chain.steps.end(), next.steps.begin(), next.steps.end());
    if (!next.schema) return {*chains_.insert(std::move(chain)).first, streams_->emplace_back(std::move(stream)), {}};
    stream.schema = next.schema;
  }
  if (stream.schema->traits().keys_must_be_declared) check_keys(stream);
  Step*& sink = sink_steps_[stream.schema->fingerprint()];
  if (sink == nullptr) sink = keep(state_.job.sink->bind(stream.schema), state_.scopes.size());
  chain.sink = sink;
  stream.id = state_.sent.id_of(stream);
  const std::string_view label = labels_.copy(state_.job.sink->label(stream.name));
  return {*chains_.insert(std::move(chain)).first, streams_->emplace_back(std::move(stream)), label};
}

const Planner::Segment& Planner::segment(size_t stage, const Stream& stream, Segment& segment) {
  const std::pair key(stage, stream.schema->fingerprint());
  if (const auto known = segments_.find(key); known != segments_.end()) return known->second;

  segment.schema = stream.schema;
  if (StageScope& scope = state_.scopes[stage]; !scope.passes_over(*stream.schema)) {
    Bound bound = scope.stage().bind({scope.stage().deriver(), stream, fields_, shared_[stage],
                                      [this](const std::string& name) { return &last_writers_[name]; },
                                      [this, stage](Stream onward) { return plan(std::move(onward), stage + 1); },
                                      removal_plans(stage)});
    for (FieldWatch& watch : scope.watches()) {
      if (std::unique_ptr<Step> lookout = watch.bind(*stream.schema))
        segment.steps.push_back(keep(std::move(lookout), stage));
    }
    if (bound.step) {
      segment.steps.push_back(keep(std::move(bound.step), stage));
      segment.schema = std::move(bound.schema);
    }
  }
  // A step that reroutes has the stream's name built in, so it is not shared.
  if (segment.schema) segments_.emplace(key, segment);
  return segment;
}

RemovalPlans* Planner::removal_plans(size_t stage) {
  Removals* removals = state_.scopes[stage].stage().removals();
  if (removals == nullptr) return nullptr;
  return &removal_plans_.try_emplace(stage, *removals, fields_, *state_.job.sink).first->second;
}

void Planner::guard_outside(size_t stage, const Stream& stream, Chain& chain) {
  RemovalPlans* plans = removal_plans(stage);
  if (plans == nullptr) return;
  std::vector<Miss> misses = plans->removals.misses_outside(stream);
  if (!misses.empty())
    chain.steps.push_back(keep(std::make_unique<StreamGuard>(*plans, stream, std::move(misses)), stage));
}

Step* Planner::keep(std::unique_ptr<Step> step, size_t stage) {
  if (Profiler* profiler = Profiler::current()) {
    const std::vector<PlacedStage>& stages = state_.job.stages;
    const std::string name =
        stage < stages.size() ? fmt::format("stage {}: {}", stage + 1, stages[stage].name) : "encode";
    step = std::make_unique<ProfiledStep>(std::move(step), profiler->keep(name));
  }
  return steps_.emplace_back(std::move(step)).get();
}

void Planner::weigh(const std::string& stream, const Schema& schema) {
  schema_bytes_in_force_ += schema.text().size() - std::exchange(schema_bytes_[stream], schema.text().size());
  schema_bytes_held_ += schema.text().size();
}

bool Planner::overgrown() const {
  // Each bound grows with what the input really needs, so that a large working set is not thrown away over and over.
  constexpr size_t spare_fields = 40'000;
  constexpr size_t spare_schema_bytes = size_t{256} << 10;
  constexpr size_t spare_streams = 20'000;
  return fields_.size() > spare_fields + schema_bytes_in_force_ / 4 ||
         schema_bytes_held_ > spare_schema_bytes + 4 * schema_bytes_in_force_ ||
         (streams_->size() > spare_streams && streams_->size() > spare_streams + 4 * state_.sent.size());
}

}  // namespace distributary
