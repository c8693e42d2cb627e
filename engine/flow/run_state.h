// What the workers and the emitter of one run share.
#pragma once

#include <deque>

#include "engine/flow/job.h"
#include "engine/flow/sent_schemas.h"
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

struct RunState {
  explicit RunState(const Job& the_job);

  // What the stages make of a stream's name, before any split.
  struct Destinations {
    std::vector<Renaming> names;
    std::vector<std::string> templates = {};  // Of the splits that may apply.
  };
  Destinations destinations_of(const std::string& source);

  const Job& job;
  std::deque<StageScope> scopes;
  SchemaLedger schemas;
  SentSchemas sent;
};

}  // namespace distributary
