// Loads rows whose columns have the same types: straight into the table where that is right, and otherwise by way of a
// temporary table. If the server refuses any, the others are stored as if all had been loaded one by one.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "engine/table/store.h"
#include "stages/postgres_output/open_table.h"
#include "stages/postgres_output/staged_rows.h"

namespace distributary::postgres {

class RowLoad {
 public:
  // What is remembered of a table from one load to the next.
  struct Habits {
    bool has_met_key = false;  // Its keys have recurred.
    bool has_warned_of_identity = false;
  };

  struct Outcome {
    uint64_t superseded = 0;
    std::vector<Refusal> refusals = {};  // In input order.
    std::vector<Change> held_deletions = {};
  };

  struct Manner {
    bool goes_on_after_refusals;
    std::function<bool(const Change&)> may_hold;  // See HeldDeletions.
  };

  // `definition` is the latest of the rows' tables; the others lack only its last columns.
  RowLoad(OpenTable& target, const Table& definition, std::span<const Change> rows, Manner manner)
      : target_(target),
        connection_(target.connection()),
        definition_(definition),
        rows_(rows),
        manner_(std::move(manner)) {}

  [[nodiscard]] Outcome run(Habits& habits);

 private:
  [[nodiscard]] bool may_copy(const RowGroups& groups, const Habits& habits) const;
  [[nodiscard]] Outcome sift(StagedRows& staged);
  void warn_of_identity(const std::string& column) const;

  OpenTable& target_;
  Connection& connection_;
  const Table& definition_;
  std::span<const Change> rows_;
  Manner manner_;
};

}  // namespace distributary::postgres
