// Takes one stream's records through the versions of its table, with a route onward for each version.
#pragma once

#include <memory>

#include "engine/stage/stage.h"
#include "engine/table/table.h"
#include "stages/manage_schema/settings.h"

namespace distributary {

// Each stream's table; null before its first record.
class TableLedger final : public StreamLedger<TablePtr> {
 public:
  // Which columns a chunk adds depends on which were there, so a wrong guess leaves nothing to go on.
  [[nodiscard]] bool must_redo_first(LedgerNotes& notes) const override { return has_wrong_guess(notes); }
  using StreamLedger::for_each_settled;

 private:
  [[nodiscard]] bool guessed_right(const Entry& entry, const TablePtr& truth) const override {
    return entry.assumed == truth;
  }
  [[nodiscard]] TablePtr advance(const TablePtr& /*truth*/, const Entry& entry) const override { return entry.current; }
};

[[nodiscard]] std::unique_ptr<Step> make_manage_step(const ManageSettings& settings, const TableLedger& ledger,
                                                     const Binding& binding);

}  // namespace distributary
