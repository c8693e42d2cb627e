#include "stages/arrow_output/whole_table.h"

#include <utility>

#include "engine/columnar/final_table.h"
#include "stages/arrow_output/c_stream.h"

namespace distributary::arrow_output {
namespace {

RowSet rows_of(const RecordBatch& batch) {
  RowSet rows;
  Buffer row;
  int64_t scratch = 0;
  for (size_t at = 0; at < batch.group.rows; ++at) {
    row.clear();
    for (uint32_t column = 0; column < batch.table->size(); ++column) {
      const ColumnView& view = batch.group.columns[column];
      if (has_value(view, at)) put_value(row, column, value_at(view, (*batch.table)[column].type, at, scratch));
    }
    rows.add(batch.table, rows.copy(row.view()));
  }
  return rows;
}

}  // namespace

std::shared_ptr<const ArrowTable> whole_table(std::vector<RecordBatch> batches, const TablePtr& declared,
                                              BatchMaker& maker) {
  FinalTable whole(batches.empty() ? *declared : *batches.back().table, *declared);
  ColumnBuilder builder;
  for (RecordBatch& batch : batches) {
    if (only_adds_columns(*batch.table, whole.table())) continue;
    RowSet rows = rows_of(batch);
    rows.conform(whole);
    batch = maker.make(whole.shared(), batch.table->size(), rows.rows, builder);
  }
  return make_arrow_table(whole.shared(), std::move(batches));
}

}  // namespace distributary::arrow_output
