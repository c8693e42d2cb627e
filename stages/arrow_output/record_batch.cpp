#include "stages/arrow_output/record_batch.h"

#include <cstring>
#include <numeric>
#include <utility>

namespace distributary::arrow_output {
namespace {

// What a decimal needs.
constexpr size_t aligned(size_t size) { return (size + 15) / 16 * 16; }

struct BufferSizes {
  BufferSizes(const ColumnView& view, const ColumnType& type, size_t rows) {
    if (view.nulls == rows) return;
    const size_t bitmap = (rows + 7) / 8;
    validity = view.nulls == 0 ? 0 : bitmap;
    offsets = is_text(type) ? (rows + 1) * sizeof(int32_t) : 0;
    values = is_text(type) ? static_cast<size_t>(view.offsets[rows]) : std::max(bitmap, rows * width_of(type));
  }

  size_t validity = 0;
  size_t offsets = 0;
  size_t values = 0;
};

}  // namespace

std::shared_ptr<char> BatchMaker::allocate(size_t size) {
  if (!packs_) {
    const std::shared_ptr<char[]> bytes = std::make_unique_for_overwrite<char[]>(size);
    return {bytes, bytes.get()};
  }
  const std::lock_guard lock(mutex_);
  return pages_.share(size);
}

RecordBatch BatchMaker::make(TablePtr table, uint32_t width, std::span<const RowRef> rows, ColumnBuilder& builder) {
  std::vector<uint32_t> columns(width);
  std::iota(columns.begin(), columns.end(), 0U);
  if (const uint32_t unmapped = table->find(unmapped_column); unmapped >= width && unmapped != Table::absent)
    columns.push_back(unmapped);
  RowGroup group{rows.size(), std::vector(table->size(), ColumnView{rows.size()})};
  const RowGroup& built = builder.build(*table, columns, rows);
  for (size_t at = 0; at < columns.size(); ++at) group.columns[columns[at]] = built.columns[at];
  const auto sizes_of = [&](uint32_t column) {
    return BufferSizes(group.columns[column], (*table)[column].type, group.rows);
  };

  size_t total = 0;
  for (const uint32_t column : columns) {
    const BufferSizes sizes = sizes_of(column);
    total += aligned(sizes.validity) + aligned(sizes.offsets) + aligned(sizes.values);
  }
  std::shared_ptr<char> memory = allocate(total);
  char* next = memory.get();
  const auto keep = [&]<class Item>(const Item*& buffer, size_t size) {
    if (size != 0) {
      std::memset(next + aligned(size) - aligned(1), 0, aligned(1));
      std::memcpy(next, buffer, size);
    }
    buffer = size == 0 ? nullptr : reinterpret_cast<const Item*>(std::exchange(next, next + aligned(size)));
  };
  for (const uint32_t column : columns) {
    const BufferSizes sizes = sizes_of(column);
    ColumnView& view = group.columns[column];
    keep(view.validity, sizes.validity);
    keep(view.offsets, sizes.offsets);
    keep(view.values, sizes.values);
  }
  return {std::move(table), std::move(group), std::move(memory)};
}

}  // namespace distributary::arrow_output
