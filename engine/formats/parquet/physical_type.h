// How Parquet stores each type of column. The numbers are those of parquet.thrift.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "engine/base/buffer.h"
#include "engine/formats/parquet/thrift_writer.h"
#include "engine/table/table.h"

namespace distributary {

enum class PhysicalType : uint8_t {
  boolean = 0,
  int32 = 1,
  int64 = 2,
  float32 = 4,
  float64 = 5,
  bytes = 6,
  fixed_bytes = 7
};

[[nodiscard]] PhysicalType physical_type_of(const ColumnType& type);
// Takes a value as rows have it. Text gets no length, and a boolean a whole byte.
void append_physical(const ColumnType& type, std::string_view value, Buffer& out);
// The fields of a SchemaElement.
void write_schema_element(const Column& column, ThriftWriter& out);

}  // namespace distributary
