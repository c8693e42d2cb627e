// Rows between the workers and the building of columns: for each value that is not null, its column, size and bytes.
//
// Integers, booleans, times and dates take 8 bytes as in a Value, numbers are doubles, and decimals are 16 bytes of
// scaled integer. Rows are always padded.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "engine/base/buffer.h"
#include "engine/table/table.h"

namespace distributary {

template <class Plain>
std::string_view bytes_of(const Plain& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class Plain>
Plain read_as(const char* bytes) {
  Plain value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

inline constexpr uint8_t long_size = 255;  // The size follows, in four bytes.

void put_value(Buffer& row, uint32_t column, std::string_view bytes);
void encode_row(const Table& table, std::span<const Value> values, Buffer& out);

// Calls `visit(column, bytes)`, until it returns false.
template <class Visit>
[[gnu::always_inline]] inline void for_each_value(std::string_view row, const Visit& visit) {
  for (const char* at = row.begin(); at != row.end();) {
    const auto column = read_as<uint16_t>(at);
    size_t size = static_cast<uint8_t>(at[2]);
    at += 3;
    if (size == long_size) [[unlikely]]
      size = read_as<uint32_t>(std::exchange(at, at + 4));
    if (!visit(column, std::string_view(at, size))) return;
    at += size;
  }
}

// As a partition value is spelled. Nothing for a time outside the years 0 to 9999.
[[nodiscard]] std::optional<std::string> text_of(const ColumnType& type, std::string_view bytes);
[[nodiscard]] std::optional<std::string> json_of(const ColumnType& type, std::string_view bytes);
// The reverse of text_of().
[[nodiscard]] std::optional<std::string> bytes_from(const ColumnType& type, const std::string& text);

}  // namespace distributary
