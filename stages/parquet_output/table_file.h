// Makes one stream's file from all its changes.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "engine/columnar/final_table.h"
#include "engine/formats/parquet/file_writer.h"
#include "engine/table/batch.h"
#include "engine/table/load_report.h"
#include "stages/parquet_output/standing_rows.h"

namespace distributary::parquet_output {

class TableFile {
 public:
  // `part` is one of the batch's, and has a definition.
  TableFile(const Batch& batch, const TableBatch& part);

  // Applies keys, deletions and versions, and finds every column that the file needs. Call it first.
  [[nodiscard]] TableReport settle(bool activates_at_end);
  // Takes up to about `memory` bytes of rows at a time.
  void write(Compression compression, size_t memory, ParquetFileWriter::Write write);

 private:
  void for_each_part(const std::function<void(const std::shared_ptr<const Changes>&)>& visit) const;

  const Batch& batch_;
  const TableBatch& part_;
  FinalTable table_;
  StandingRows standing_;
};

}  // namespace distributary::parquet_output
