#include "engine/formats/parquet/bounds.h"

#include <cmath>
#include <string_view>
#include <type_traits>
#include <utility>

#include "engine/columnar/row_format.h"

namespace distributary {
namespace {

// Padded text that is ordered by its bytes. Its first eight settle most comparisons without a call.
struct OrderedText {
  explicit OrderedText(std::string_view the_bytes)
      : bytes(the_bytes), start(__builtin_bswap64(read_as<uint64_t>(bytes.data()))) {
    if (bytes.size() < 8) start &= ~(~uint64_t{0} >> (8 * bytes.size()));
  }
  bool operator<(const OrderedText& other) const {
    return start != other.start ? start < other.start : bytes < other.bytes;
  }

  std::string_view bytes;
  uint64_t start;
};

bool is_less(const ColumnType& type, std::string_view left, std::string_view right) {
  if (is_text(type)) return left < right;
  if (type.base == ColumnType::Base::number) return read_as<double>(left.data()) < read_as<double>(right.data());
  if (type.base == ColumnType::Base::decimal)
    return read_as<__int128_t>(left.data()) < read_as<__int128_t>(right.data());
  return read_as<int64_t>(left.data()) < read_as<int64_t>(right.data());
}

template <class Ordered, class Read>
ColumnBounds bounds_of(const ColumnView& view, size_t rows, const Read& read) {
  ColumnBounds bounds{.has_values = true};
  size_t row = 0;
  while (!has_value(view, row)) ++row;
  Ordered least = read(row);
  Ordered greatest = least;
  for_each_valid_row(view, rows, [&](size_t at) {
    const Ordered value = read(at);
    if constexpr (std::is_same_v<Ordered, double>) bounds.has_non_finite |= !std::isfinite(value);
    if (value < least) least = value;
    if (greatest < value) greatest = value;
    return true;
  });
  if constexpr (std::is_same_v<Ordered, OrderedText>) {
    bounds.least = least.bytes;
    bounds.greatest = greatest.bytes;
  } else {
    bounds.least = bytes_of(least);
    bounds.greatest = bytes_of(greatest);
  }
  return bounds;
}

template <class Plain>
ColumnBounds plain_bounds_of(const ColumnType& type, const ColumnView& view, size_t rows) {
  if (width_of(type) == sizeof(Plain))
    return bounds_of<Plain>(view, rows, [&](size_t row) { return read_as<Plain>(view.values + row * sizeof(Plain)); });
  int64_t scratch = 0;
  return bounds_of<Plain>(view, rows,
                          [&](size_t row) { return read_as<Plain>(value_at(view, type, row, scratch).data()); });
}

}  // namespace

void ColumnBounds::widen(const ColumnType& type, const ColumnView& view, size_t rows) {
  using Base = ColumnType::Base;
  if (view.nulls == rows) return;
  const auto text = [&](size_t row) { return OrderedText(text_at(view, row)); };
  merge(type, is_text(type)                ? bounds_of<OrderedText>(view, rows, text)
              : type.base == Base::number  ? plain_bounds_of<double>(type, view, rows)
              : type.base == Base::decimal ? plain_bounds_of<__int128_t>(type, view, rows)
                                           : plain_bounds_of<int64_t>(type, view, rows));
}

void ColumnBounds::merge(const ColumnType& type, const ColumnBounds& other) {
  nulls += other.nulls;
  has_non_finite = has_non_finite || other.has_non_finite;
  if (!other.has_values) return;
  const bool is_first = !std::exchange(has_values, true);
  if (is_first || is_less(type, other.least, least)) least = other.least;
  if (is_first || is_less(type, greatest, other.greatest)) greatest = other.greatest;
}

}  // namespace distributary
