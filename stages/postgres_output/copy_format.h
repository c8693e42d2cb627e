// Rows in the binary format of COPY, and how large the server will make them.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "engine/base/buffer.h"
#include "engine/table/changes.h"

namespace distributary::postgres {

inline constexpr std::string_view copy_header{"PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0", 19};
inline constexpr std::string_view copy_trailer = "\xFF\xFF";
inline constexpr std::string_view null_field = "\xFF\xFF\xFF\xFF";

// Writes the low `size` bytes, most significant first. `at` must be padded.
inline char* put_integer(char* at, int64_t value, unsigned size) {
  uint64_t bits = static_cast<uint64_t>(value) << (64 - 8 * size);
  if constexpr (std::endian::native == std::endian::little) bits = __builtin_bswap64(bits);
  std::memcpy(at, &bits, sizeof bits);
  return at + size;
}

inline char* put_integer_field(char* at, int64_t value, unsigned size) {
  return put_integer(put_integer(at, size, 4), value, size);
}

// A sparse row of a wide table would be mostly nulls. So until it is sent, those at its end are left out, and a run of
// n others is the length -n.
void encode_fields(const RowLayout& layout, std::span<const Value> values, Buffer& out);
// Writes `fields` fields, without the count that comes before them. `out` has room for the row and as many nulls.
char* expand_fields(std::string_view row, size_t fields, char* out);

// See TableStore::take_excess.
inline constexpr size_t values_that_always_fit = 240;
[[nodiscard]] std::vector<Value> take_excess(const Table& table, std::vector<Value>& values);

}  // namespace distributary::postgres
