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
    bool may_be_split = false;
  };
  Destinations destinations_of(const std::string& source);
  // Whether this pipeline would give that stream, if the input had its records.
  bool would_derive(const Lineage& lineage);

  const Job& job;
  std::deque<StageScope> scopes;
  SchemaLedger schemas;
  SentSchemas sent;
};

}  // namespace distributary
