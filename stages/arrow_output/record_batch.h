// Some rows of one stream as finished columns, and the making of them.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "engine/base/large_pages.h"
#include "engine/columnar/column_builder.h"

namespace distributary::arrow_output {

struct RecordBatch {
  TablePtr table;
  RowGroup group;  // A column that is all null has no buffers.
  std::shared_ptr<const char> memory;
};

// Threads: any, at once.
class BatchMaker {
 public:
  // Batches that are all kept are packed into huge pages. Otherwise each can be freed alone.
  explicit BatchMaker(bool packs) : packs_(packs) {}

  // The rows have values only for the first `width` columns and `_unmapped_data`.
  [[nodiscard]] RecordBatch make(TablePtr table, uint32_t width, std::span<const RowRef> rows, ColumnBuilder& builder);

 private:
  std::shared_ptr<char> allocate(size_t size);

  bool packs_;
  std::mutex mutex_;
  LargePages pages_;
};

}  // namespace distributary::arrow_output
