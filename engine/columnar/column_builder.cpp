#include "engine/columnar/column_builder.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "engine/table/changes.h"

namespace distributary {
namespace {

using Base = ColumnType::Base;

}  // namespace


static_assert(std::endian::native == std::endian::little, "a narrow integer is the first bytes of a wide one");

void ColumnBuilder::prepare(Array& array, const ColumnType& type, size_t rows) {
  array.width = width_of(type);
  array.form = is_text(type)                ? Form::text
               : type.base == Base::boolean ? Form::bit
               : array.width == 8           ? Form::eight_bytes
               : type.base == Base::number  ? Form::single
                                            : Form::narrower;
  array.count = 0;
  array.validity.assign(rows / 8 + 1, 0);
  array.offsets.assign(array.form == Form::text ? rows + 1 : 0, 0);
  array.values.clear();
  const size_t bytes = std::max(array.validity.size(), rows * array.width);
  std::memset(array.values.reserve(bytes), 0, bytes);
}

[[gnu::always_inline]] inline void ColumnBuilder::put(Array& array, size_t row, std::string_view bytes) {
  const auto set_bit = [row](void* bits, bool on) {
    static_cast<uint8_t*>(bits)[row / 8] |= static_cast<uint8_t>((on ? 1U : 0U) << (row % 8));
  };
  if (array.form == Form::text) {
    array.offsets[row + 1] = static_cast<int32_t>(bytes.size());  // Summed up afterwards.
    array.values.append_padded(bytes);
  } else if (array.form == Form::eight_bytes) {
    std::memcpy(array.values.data() + 8 * row, bytes.data(), 8);
  } else if (array.form == Form::bit) {
    set_bit(array.values.data(), bytes[0] != 0);
  } else if (array.form == Form::single) {
    const auto single = static_cast<float>(read_as<double>(bytes.data()));
    std::memcpy(array.values.data() + sizeof single * row, &single, sizeof single);
  } else if (array.form == Form::narrower) {
    std::memcpy(array.values.data() + array.width * row, bytes.data(), array.width);
  } else {
    return;
  }
  set_bit(array.validity.data(), true);
  ++array.count;
}

const RowGroup& ColumnBuilder::build(const Table& table, std::span<const uint32_t> columns,
                                     std::span<const RowRef> rows) {
  arrays_.resize(table.size());
  for (Array& array : arrays_) array.form = Form::passed_over;
  for (const uint32_t column : columns) prepare(arrays_[column], table[column].type, rows.size());
  for (size_t row = 0; row < rows.size(); ++row) {
    prefetch_row_after(rows, row);
    const uint32_t* column_of = rows[row].columns->data();
    for_each_value(rows[row].bytes(), [&](uint32_t own, std::string_view bytes) __attribute__((always_inline)) {
      put(arrays_[column_of[own]], row, bytes);
      return true;
    });
  }
  group_.rows = rows.size();
  group_.columns.clear();
  for (const uint32_t column : columns) {
    Array& array = arrays_[column];
    std::partial_sum(array.offsets.begin(), array.offsets.end(), array.offsets.begin());
    group_.columns.push_back(
        {rows.size() - array.count, array.validity.data(), array.values.data(), array.offsets.data()});
  }
  return group_;
}

}  // namespace distributary
