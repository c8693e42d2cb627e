// What the workers and the emitter of one run share.
#pragma once

#include <deque>

#include "engine/flow/job.h"
#include "engine/flow/sent_schemas.h"
#include "engine/flow/stage_scope.h"
#include "engine/stage/stream_ledger.h"

namespace distributary {

// The SCHEMA in force for each stream of the input.
class SchemaLedger final : public StreamLedger<Schema> {
 public:
  // Stands for a SCHEMA whose line was rejected.
  static const SchemaPtr& lost();

 private:
  [[nodiscard]] bool same(const Schema& left, const Schema& right) const override {
    return left.fingerprint() == right.fingerprint();
  }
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

 private:
  struct Followed {
    Renaming stream;
    size_t splits;  // How many of the lineage's lie behind it.
  };

  // Takes the source's name through the stages, and through each split that the lineage names.
  std::vector<Followed> follow(const Lineage& lineage, bool& meets_split);
};

}  // namespace distributary
