// Thrift's compact protocol, as far as Parquet's page headers and footer need it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "engine/base/buffer.h"

namespace distributary {

inline void append_varint(Buffer& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out.append(static_cast<char>(value | 0x80));
  out.append(static_cast<char>(value));
}

// Fields must come in the order of their ids.
class ThriftWriter {
 public:
  enum class Type : uint8_t { yes = 1, no = 2, byte = 3, i32 = 5, i64 = 6, binary = 8, list = 9, structure = 12 };

  explicit ThriftWriter(Buffer& out) : out_(out) {}

  void boolean(int id, bool value) { field(id, value ? Type::yes : Type::no); }
  void byte(int id, int value) { field(id, Type::byte).out_.append(static_cast<char>(value)); }
  void i32(int id, auto value) { field(id, Type::i32).integer(static_cast<int64_t>(value)); }
  void i64(int id, auto value) { field(id, Type::i64).integer(static_cast<int64_t>(value)); }
  void binary(int id, std::string_view value) { field(id, Type::binary).text(value); }
  void structure(int id, const auto& write_fields) { field(id, Type::structure).fields(write_fields); }
  void empty_structure(int id) {
    structure(id, [] {});
  }
  // Its elements follow, each written by one of the next three.
  void list(int id, Type element, size_t size) {
    constexpr size_t long_list = 15;
    field(id, Type::list).out_.append(static_cast<char>(std::min(size, long_list) << 4 | static_cast<size_t>(element)));
    if (size >= long_list) append_varint(out_, size);
  }

  void integer(int64_t value) {
    append_varint(out_, static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63));
  }
  void text(std::string_view value) {
    append_varint(out_, value.size());
    out_.append(value);
  }
  void fields(const auto& write_fields) {
    const int outer = std::exchange(last_id_, 0);
    write_fields();
    out_.append('\0');
    last_id_ = outer;
  }

 private:
  // No two of the ids that we write are more than 15 apart.
  ThriftWriter& field(int id, Type type) {
    out_.append(static_cast<char>((id - std::exchange(last_id_, id)) << 4 | static_cast<int>(type)));
    return *this;
  }

  Buffer& out_;
  int last_id_ = 0;
};

}  // namespace distributary
