// Watches one stream at a stage that has removals. It tells the audit that the stream has come, and of the first record
// that holds what a removal would have taken out, had the settings given that removal this stream's name.
//
// Threads: it belongs to one worker.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/removal/removal_plans.h"
#include "engine/stage/record.h"

namespace distributary {

class StreamGuard final : public Step {
 public:
  // `named` are the members that the settings keep in this stream by name.
  StreamGuard(RemovalPlans& plans, const Stream& stream, std::vector<Miss> misses,
              const std::vector<std::string>& named = {});

  // The stage applies to the stream, whose SCHEMA has arrived.
  void declare(Record& record) override;
  // The same for a record.
  void arrive(Record& record) {
    if (epoch_ != record.epoch) [[unlikely]]
      start_epoch(record);
  }

  // If so, no BATCH may pass unread.
  [[nodiscard]] bool inspects() const { return !lookouts_.empty(); }
  // For a record as it leaves the stage. A copy has no part in what a later setting cancels.
  void inspect(Record& record, bool is_copy = false) {
    if (inspects()) [[unlikely]]
      look_out(record, is_copy);
  }
  // As a step of its own, for a stream that the stage does not apply to.
  Outcome apply(Record& record) override {
    inspect(record);
    return Outcome::passed;
  }

 private:
  struct Lookout {
    Miss miss;
    Evidence* evidence;
    MemberFilter* filter;  // Null if the whole stream would have been removed.
    uint64_t reported_in_epoch = 0;
  };

  void start_epoch(Record& record);
  void look_out(Record& record, bool is_copy);

  RemovalPlans& plans_;
  std::vector<Evidence*> proven_by_arrival_;
  std::vector<Lookout> lookouts_;
  uint64_t epoch_ = 0;
};

}  // namespace distributary
