// Builds routes: binds each stage to each schema once, and shares the steps among all streams with that schema.
//
// Threads: one for each worker. All that it builds lives as long as it does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "engine/base/arena.h"
#include "engine/flow/run_state.h"
#include "engine/json/field.h"
#include "engine/removal/removal_plans.h"
#include "engine/stage/record.h"

namespace distributary {

class Planner {
 public:
  explicit Planner(RunState& state) : state_(state) {}

  Route plan(Stream stream, size_t first_stage = 0);

  FieldTable& fields() { return fields_; }
  // Chunks hold this, because they can outlive the planner.
  [[nodiscard]] std::shared_ptr<const void> streams() const { return streams_; }

  // Counts a schema that the worker now holds for `stream` in place of any earlier one.
  void weigh(const std::string& stream, const Schema& schema);
  // Whether most of what is held is for past schemas, or keys that will not come again, such as ids.
  [[nodiscard]] bool overgrown() const;

 private:
  struct Segment {
    std::vector<Step*> steps;
    SchemaPtr schema;  // Null when the last step reroutes.
  };

  // Returns a known segment, or else builds `segment`.
  const Segment& segment(size_t stage, const Stream& stream, Segment& segment);
  // Null unless the stage has removals.
  RemovalPlans* removal_plans(size_t stage);
  // For a stream that a stage's `streams` leave out, perhaps by mistake.
  void guard_outside(size_t stage, const Stream& stream, Chain& chain);
  // The sink comes after the last stage.
  Step* keep(std::unique_ptr<Step> step, size_t stage);

  RunState& state_;
  FieldTable fields_;
  std::map<size_t, std::shared_ptr<void>> shared_;  // By stage.
  std::map<size_t, RemovalPlans> removal_plans_;    // The same.
  std::vector<std::unique_ptr<Step>> steps_;
  std::map<std::pair<size_t, uint64_t>, Segment> segments_;
  std::unordered_map<uint64_t, Step*> sink_steps_;
  std::set<Chain> chains_;
  std::shared_ptr<std::deque<Stream>> streams_ = std::make_shared<std::deque<Stream>>();
  Arena labels_;
  std::unordered_map<std::string, const void*> last_writers_;

  std::unordered_map<std::string, size_t> schema_bytes_;
  size_t schema_bytes_in_force_ = 0;
  size_t schema_bytes_held_ = 0;
};

}  // namespace distributary
