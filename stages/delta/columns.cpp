#include "stages/delta/columns.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "engine/base/hash.h"

namespace distributary::delta {

using Base = ColumnType::Base;

static_assert(std::endian::native == std::endian::little, "a narrow integer is the first bytes of a wide one");

std::string_view value_at(const ColumnView& view, const ColumnType& type, size_t row, int64_t& scratch) {
  if (is_text(type)) return text_at(view, row);
  const size_t width = width_of(type);
  const char* bytes = view.values + row * width;
  if (width >= sizeof scratch) return {bytes, width};
  if (type.base == Base::boolean) {
    scratch = is_set(view.values, row) ? 1 : 0;
  } else if (type.base == Base::number) {
    scratch = std::bit_cast<int64_t>(static_cast<double>(read_as<float>(bytes)));
  } else {
    std::memcpy(&scratch, bytes, width);
    const size_t spare_bits = 64 - 8 * width;
    scratch = static_cast<int64_t>(static_cast<uint64_t>(scratch) << spare_bits) >> spare_bits;
  }
  return bytes_of(scratch);
}

bool suits_dictionary(const ColumnView& view, const ColumnType& type, size_t rows_in_view, size_t rows) {
  // A dictionary costs more to set up than a few values can save.
  constexpr size_t fewest_values = 100;
  constexpr size_t most_sampled = 512;
  const size_t values = rows * (rows_in_view - view.nulls) / rows_in_view;
  if (values < fewest_values || type.base == Base::boolean) return false;
  std::array<uint32_t, 4 * most_sampled> seen{};
  size_t sampled = 0;
  size_t repeats = 0;
  int64_t scratch = 0;
  // Most columns that repeat at all show it at once.
  const auto is_plain = [&] { return sampled >= 32 && 2 * repeats >= sampled; };
  for_each_valid_row(view, rows_in_view, [&](size_t row) {
    const uint64_t hash = hash_of(value_at(view, type, row, scratch));
    const auto tag = static_cast<uint32_t>(hash >> 32) | 1;
    repeats += std::exchange(seen[hash % seen.size()], tag) == tag ? 1U : 0U;
    return ++sampled < most_sampled && !is_plain();
  });
  if (is_plain()) return true;
  // Among n values drawn from d different ones, about n² / 2d are repeats.
  return repeats > 2 && sampled * sampled / (2 * repeats) < values / 3;
}

ColumnBuilder::ColumnBuilder(const Table& table, std::span<const uint32_t> columns, size_t most_rows)
    : columns_(columns), arrays_(table.size()) {
  for (const uint32_t column : columns) {
    const ColumnType& type = table[column].type;
    Array& array = arrays_[column];
    array.width = width_of(type);
    array.form = is_text(type)                ? Form::text
                 : type.base == Base::boolean ? Form::bit
                 : array.width == 8           ? Form::eight_bytes
                 : type.base == Base::number  ? Form::single
                                              : Form::narrower;
    array.validity.resize(most_rows / 8 + 1);
    if (array.form == Form::text) array.offsets.resize(most_rows + 1);
    const size_t bytes = std::max(array.validity.size(), most_rows * array.width);
    std::memset(array.values.reserve(bytes), 0, bytes);
  }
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

const RowGroup& ColumnBuilder::build(std::span<const RowRef> rows) {
  for (const uint32_t column : columns_) {
    Array& array = arrays_[column];
    array.count = 0;
    std::ranges::fill(array.offsets, 0);
    array.values.clear();
    std::ranges::fill(array.validity, 0);
    if (array.form == Form::bit) std::memset(array.values.data(), 0, array.validity.size());
  }
  for (size_t row = 0; row < rows.size(); ++row) {
    prefetch_row_after(rows, row);
    const uint32_t* columns = rows[row].columns->data();
    for_each_value(rows[row].bytes(), [&](uint32_t own, std::string_view bytes) __attribute__((always_inline)) {
      put(arrays_[columns[own]], row, bytes);
      return true;
    });
  }
  group_.rows = rows.size();
  group_.columns.clear();
  for (const uint32_t column : columns_) {
    Array& array = arrays_[column];
    std::partial_sum(array.offsets.begin(), array.offsets.end(), array.offsets.begin());
    group_.columns.push_back(
        {rows.size() - array.count, array.validity.data(), array.values.data(), array.offsets.data()});
  }
  return group_;
}

}  // namespace distributary::delta
