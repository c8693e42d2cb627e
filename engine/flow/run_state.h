// What the workers and the emitter of one run share.
#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <unordered_map>

#include "engine/flow/job.h"
#include "engine/flow/stage_scope.h"
#include "engine/stage/ledger.h"

namespace distributary {

// The SCHEMA in force for each stream of the input.
class SchemaLedger final : public StreamLedger<SchemaPtr> {
 public:
  // Stands for a SCHEMA whose line was rejected.
  static const SchemaPtr& lost();

 private:
  [[nodiscard]] bool guessed_right(const Entry& entry, const SchemaPtr& truth) const override;
  [[nodiscard]] SchemaPtr advance(const SchemaPtr& truth, const Entry& entry) const override;
};

// Numbers the streams that reach the sink. One name reached in two ways gets two numbers, so the emitter notices.
class StreamIds {
 public:
  uint32_t id_of(const Stream& stream);
  size_t size();

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, uint32_t> ids_;
};

struct RunState {
  explicit RunState(const Job& the_job);

  const Job& job;
  std::deque<StageScope> scopes;
  SchemaLedger schemas;
  StreamIds stream_ids;
};

}  // namespace distributary
