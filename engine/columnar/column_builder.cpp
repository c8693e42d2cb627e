#include "engine/columnar/column_builder.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "engine/table/changes.h"

namespace distributary {
namespace {

using Base = ColumnType::Base;

static_assert(std::endian::native == std::endian::little, "a narrow integer is the first bytes of a wide one");

// Whole words of the widest value, with one to spare.
constexpr size_t room_for(size_t bytes) { return (bytes / 16 + 1) * 16; }

size_t count_bits(const uint8_t* bits, size_t rows) {
  size_t count = 0;
  for (size_t first = 0; first < rows; first += 64)
    count += static_cast<size_t>(std::popcount(read_as<uint64_t>(reinterpret_cast<const char*>(bits + first / 8))));
  return count;
}

}  // namespace

void ColumnBuilder::prepare(const Table& table, std::span<const uint32_t> columns, size_t rows) {
  const size_t bitmap = room_for(rows / 8);
  const auto room_of = [&](const ColumnType& type) {
    return std::max(bitmap, room_for(rows * (is_text(type) ? sizeof(int32_t) : width_of(type))));
  };
  size_t size = 0;
  for (const uint32_t column : columns) size += bitmap + room_of(table[column].type);
  char* next = static_cast<char*>(std::memset(fixed_.reserve(size), 0, size));
  targets_.assign(table.size(), {});
  size_t texts = 0;
  for (const uint32_t column : columns) {
    const ColumnType& type = table[column].type;
    const size_t width = width_of(type);
    const Form form = is_text(type)                ? Form::text
                      : type.base == Base::boolean ? Form::bit
                      : width == 8                 ? Form::eight_bytes
                      : type.base == Base::number  ? Form::single
                                                   : Form::narrower;
    Target& target =
        targets_[column] = {form, static_cast<uint8_t>(width), reinterpret_cast<uint8_t*>(next), next + bitmap};
    next += bitmap + room_of(type);
    if (form != Form::text) continue;
    if (texts == texts_.size()) texts_.emplace_back();
    target.text = &texts_[texts++];
    target.text->clear();
  }
}

void ColumnBuilder::put_rarer(const Target& target, size_t row, std::string_view bytes) {
  if (target.form == Form::bit) {
    reinterpret_cast<uint8_t*>(target.values)[row / 8] |= static_cast<uint8_t>((bytes[0] != 0 ? 1U : 0U) << (row % 8));
  } else if (target.form == Form::single) {
    const auto single = static_cast<float>(read_as<double>(bytes.data()));
    std::memcpy(target.values + sizeof single * row, &single, sizeof single);
  } else {
    std::memcpy(target.values + target.width * row, bytes.data(), target.width);
  }
}

const RowGroup& ColumnBuilder::build(const Table& table, std::span<const uint32_t> columns,
                                     std::span<const RowRef> rows) {
  prepare(table, columns, rows.size());
  const Target* const targets = targets_.data();
  for (size_t row = 0; row < rows.size(); ++row) {
    prefetch_row_after(rows, row);
    const uint32_t* column_of = rows[row].columns->data();
    const auto bit = static_cast<uint8_t>(1U << (row % 8));
    for_each_value(rows[row].bytes(), [&](uint32_t own, std::string_view bytes) __attribute__((always_inline)) {
      const Target& target = targets[column_of[own]];
      if (target.form == Form::eight_bytes) {
        std::memcpy(target.values + 8 * row, bytes.data(), 8);
      } else if (target.form == Form::text) {
        reinterpret_cast<int32_t*>(target.values)[row + 1] = static_cast<int32_t>(bytes.size());  // Summed up below.
        target.text->append_padded(bytes);
      } else if (target.form != Form::passed_over) {
        put_rarer(target, row, bytes);
      } else {
        return true;
      }
      target.validity[row / 8] |= bit;
      return true;
    });
  }
  group_.rows = rows.size();
  group_.columns.clear();
  for (const uint32_t column : columns) {
    const Target& target = targets[column];
    ColumnView view{rows.size() - count_bits(target.validity, rows.size()), target.validity, target.values};
    if (target.form == Form::text) {
      auto* offsets = reinterpret_cast<int32_t*>(target.values);
      std::partial_sum(offsets, offsets + rows.size() + 1, offsets);
      view.offsets = offsets;
      view.values = target.text->data();
    }
    group_.columns.push_back(view);
  }
  return group_;
}

}  // namespace distributary
