#include "stages/delta/statistics.h"

#include <fmt/core.h>

#include <cmath>
#include <type_traits>

#include "engine/base/unicode.h"
#include "engine/columnar/row_format.h"
#include "engine/json/strings.h"

namespace distributary::delta {
namespace {

using Base = ColumnType::Base;
using Bounds = Statistics::Bounds;

// Text that is ordered by its bytes. Its first eight settle most comparisons without a call.
struct Text {
  explicit Text(std::string_view the_bytes)
      : bytes(the_bytes), start(__builtin_bswap64(read_as<uint64_t>(bytes.data()))) {
    if (bytes.size() < 8) start &= ~(~uint64_t{0} >> (8 * bytes.size()));
  }
  bool operator<(const Text& other) const { return start != other.start ? start < other.start : bytes < other.bytes; }

  std::string_view bytes;
  uint64_t start;
};

template <class Ordered, class Read>
void widen(Bounds& bounds, const ColumnView& view, size_t rows, const Read& read) {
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
  const bool is_first = !std::exchange(bounds.has_values, true);
  if constexpr (std::is_same_v<Ordered, Text>) {
    if (is_first || least.bytes < bounds.least) bounds.least = least.bytes;
    if (is_first || greatest.bytes > bounds.greatest) bounds.greatest = greatest.bytes;
  } else {
    if (is_first || least < read_as<Ordered>(bounds.least.data())) bounds.least = bytes_of(least);
    if (is_first || greatest > read_as<Ordered>(bounds.greatest.data())) bounds.greatest = bytes_of(greatest);
  }
}

template <class Plain>
void widen_plain(Bounds& bounds, const ColumnView& view, size_t rows) {
  const ColumnType& type = bounds.column->type;
  if (width_of(type) == sizeof(Plain))
    return widen<Plain>(bounds, view, rows,
                        [&](size_t row) { return read_as<Plain>(view.values + row * sizeof(Plain)); });
  int64_t scratch = 0;
  widen<Plain>(bounds, view, rows,
               [&](size_t row) { return read_as<Plain>(value_at(view, type, row, scratch).data()); });
}

std::string text_bound(std::string_view text, bool is_upper) {
  constexpr size_t most_characters = 32;
  constexpr char32_t highest = 0x10FFFF;
  std::string bound;
  for (size_t count = 0; !text.empty(); ++count) {
    const char32_t character = take_code_point(text);
    if (count >= most_characters && (!is_upper || character != highest)) {
      if (is_upper) append_code_point(bound, highest);
      break;
    }
    append_code_point(bound, character);
  }
  return quote(bound);
}

std::optional<std::string> bound_of(const ColumnType& type, const std::string& bytes, bool is_upper) {
  if (is_text(type)) return text_bound(bytes, is_upper);
  if (type.base != Base::timestamp && type.base != Base::local_timestamp) return json_of(type, bytes);
  // Bounds are in milliseconds, and not every reader allows for that.
  const auto micros = read_as<int64_t>(bytes.data());
  const int64_t below = (micros % 1000 + 1000) % 1000;
  return json_of(type, bytes_of(micros - below + (is_upper && below != 0 ? 1000 : 0)));
}

}  // namespace

Statistics::Statistics(const std::vector<const Column*>& columns) {
  for (const Column* column : columns) bounds_.push_back({column});
}

void Statistics::add(const RowGroup& group) {
  rows_ += group.rows;
  for (size_t at = 0; at < bounds_.size(); ++at) {
    Bounds& bounds = bounds_[at];
    const ColumnView& view = group.columns[at];
    bounds.nulls += view.nulls;
    if (bounds.column == nullptr || view.nulls == group.rows) continue;
    if (is_text(bounds.column->type)) {
      widen<Text>(bounds, view, group.rows, [&](size_t row) { return Text(text_at(view, row)); });
    } else if (bounds.column->type.base == Base::number) {
      widen_plain<double>(bounds, view, group.rows);
    } else if (bounds.column->type.base == Base::decimal) {
      widen_plain<__int128_t>(bounds, view, group.rows);
    } else {
      widen_plain<int64_t>(bounds, view, group.rows);
    }
  }
}

std::string Statistics::json() const {
  std::string least;
  std::string greatest;
  std::string nulls;
  for (const Bounds& bounds : bounds_) {
    if (bounds.column == nullptr) continue;
    const auto add = [&](std::string& members, const std::string& json) {
      members += (members.empty() ? "" : ",") + quote(bounds.column->name) + ':' + json;
    };
    add(nulls, std::to_string(bounds.nulls));
    if (!bounds.has_values) continue;
    const std::optional<std::string> lower = bound_of(bounds.column->type, bounds.least, false);
    const std::optional<std::string> upper = bound_of(bounds.column->type, bounds.greatest, true);
    // Some readers take a column without bounds to have no values, unless no column has any.
    if (!lower || !upper || bounds.has_non_finite) return fmt::format(R"({{"numRecords":{}}})", rows_);
    add(least, *lower);
    add(greatest, *upper);
  }
  return fmt::format(R"({{"numRecords":{},"minValues":{{{}}},"maxValues":{{{}}},"nullCount":{{{}}}}})", rows_, least,
                     greatest, nulls);
}

}  // namespace distributary::delta
