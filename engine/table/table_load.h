// One table's share of one transaction: leaves out what the table has had, and gives the rest to the writer in order.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "engine/table/batch.h"
#include "engine/table/load_report.h"
#include "engine/table/skipping.h"
#include "engine/table/version_keeper.h"

namespace distributary {

class TableLoad {
 public:
  TableLoad(const TableStore& store, TableWriter& writer, TableBatch& batch, Skipping& skipping,
            const SyncOutcomes& outcomes)
      : store_(store), writer_(writer), batch_(batch), skipping_(skipping), versions_(writer, *batch.table, outcomes) {}

  // For `replace`, before any change.
  void clear();
  // Call it for each part of the batch's changes in turn.
  void apply(const std::shared_ptr<Changes>& changes);
  [[nodiscard]] TableReport complete(bool input_has_ended);

  std::string rejects;  // Lines for the reject file.

 private:
  void write(const std::shared_ptr<Changes>& changes, std::span<const Change> rows);
  [[nodiscard]] size_t stretch_of(const Changes& changes, const Change& change) const;

  const TableStore& store_;
  TableWriter& writer_;
  TableBatch& batch_;
  Skipping& skipping_;
  VersionKeeper versions_;
  TableReport report_;
  size_t changes_before_ = 0;  // In earlier parts.
};

}  // namespace distributary
