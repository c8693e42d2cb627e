#include "stages/delta/statistics.h"

#include <fmt/core.h>

#include "engine/base/unicode.h"
#include "engine/columnar/row_format.h"
#include "engine/json/strings.h"

namespace distributary::delta {
namespace {

using Base = ColumnType::Base;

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

std::string statistics_of(size_t rows, std::span<const BoundedColumn> columns) {
  std::string least;
  std::string greatest;
  std::string nulls;
  for (const auto& [column, bounds] : columns) {
    const std::string name = quote(column->name);
    const auto add = [&](std::string& members, const std::string& json) {
      members.append(members.empty() ? "" : ",").append(name).append(":").append(json);
    };
    add(nulls, std::to_string(bounds.nulls));
    if (!bounds.has_values) continue;
    const std::optional<std::string> lower = bound_of(column->type, bounds.least, false);
    const std::optional<std::string> upper = bound_of(column->type, bounds.greatest, true);
    // Some readers take a column without bounds to have no values, unless no column has any.
    if (!lower || !upper || bounds.has_non_finite) return fmt::format(R"({{"numRecords":{}}})", rows);
    add(least, *lower);
    add(greatest, *upper);
  }
  return fmt::format(R"({{"numRecords":{},"minValues":{{{}}},"maxValues":{{{}}},"nullCount":{{{}}}}})", rows, least,
                     greatest, nulls);
}

}  // namespace distributary::delta
