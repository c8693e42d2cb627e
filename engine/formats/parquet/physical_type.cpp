#include "engine/formats/parquet/physical_type.h"

#include <algorithm>
#include <optional>

#include "engine/columnar/row_format.h"

namespace distributary {
namespace {

using Base = ColumnType::Base;

// A sign, and 3.32 bits for each digit.
size_t bytes_of_decimal(const ColumnType& type) { return static_cast<size_t>(type.size * 3322 / 1000 + 2 + 7) / 8; }

// For readers that are older than logical types.
std::optional<int> converted_type_of(const ColumnType& type) {
  enum : uint8_t { utf8 = 0, decimal = 5, date = 6, timestamp_micros = 10, int8 = 15, int16 = 16 };
  switch (type.base) {
    case Base::decimal:
      return decimal;
    case Base::date:
      return date;
    case Base::timestamp:
      return timestamp_micros;
    case Base::integer:
      return type.size >= 32 ? std::nullopt : std::optional<int>(type.size == 16 ? int16 : int8);
    default:
      return physical_type_of(type) == PhysicalType::bytes ? std::optional<int>(utf8) : std::nullopt;
  }
}

void write_logical_type(const ColumnType& type, ThriftWriter& out) {
  enum : uint8_t { string = 1, decimal = 5, date = 6, timestamp = 8, integer = 10, micros = 2 };
  switch (type.base) {
    case Base::decimal:
      return out.structure(decimal, [&] {
        out.i32(1, type.scale);
        out.i32(2, type.size);
      });
    case Base::date:
      return out.empty_structure(date);
    case Base::timestamp:
    case Base::local_timestamp:
      return out.structure(timestamp, [&] {
        out.boolean(1, type.base == Base::timestamp);
        out.structure(2, [&] { out.empty_structure(micros); });
      });
    case Base::integer:
      return out.structure(integer, [&] {
        out.byte(1, type.size);
        out.boolean(2, true);
      });
    default:
      return out.empty_structure(string);
  }
}

}  // namespace

PhysicalType physical_type_of(const ColumnType& type) {
  switch (type.base) {
    case Base::boolean:
      return PhysicalType::boolean;
    case Base::integer:
      return type.size == 64 ? PhysicalType::int64 : PhysicalType::int32;
    case Base::number:
      return type.size == 64 ? PhysicalType::float64 : PhysicalType::float32;
    case Base::decimal:
      return PhysicalType::fixed_bytes;
    case Base::timestamp:
    case Base::local_timestamp:
      return PhysicalType::int64;
    case Base::date:
      return PhysicalType::int32;
    default:
      return PhysicalType::bytes;
  }
}

void append_physical(const ColumnType& type, std::string_view value, Buffer& out) {
  switch (physical_type_of(type)) {
    case PhysicalType::boolean:
      return out.append(value[0]);
    case PhysicalType::int32:
      return out.append(value.substr(0, sizeof(int32_t)));
    case PhysicalType::float32:
      return out.append(bytes_of(static_cast<float>(read_as<double>(value.data()))));
    case PhysicalType::fixed_bytes:
      value = value.substr(0, bytes_of_decimal(type));
      return out.end_at(std::reverse_copy(value.begin(), value.end(), out.reserve(value.size())));
    default:
      return out.append(value);
  }
}

void write_schema_element(const Column& column, ThriftWriter& out) {
  const ColumnType& type = column.type;
  const std::optional<int> converted = converted_type_of(type);
  out.i32(1, physical_type_of(type));
  if (type.base == Base::decimal) out.i32(2, bytes_of_decimal(type));
  out.i32(3, column.required ? 0 : 1);
  out.binary(4, column.name);
  if (converted) out.i32(6, *converted);
  if (type.base == Base::decimal) {
    out.i32(7, type.scale);
    out.i32(8, type.size);
  }
  if (converted || type.base == Base::local_timestamp) out.structure(10, [&] { write_logical_type(type, out); });
}

}  // namespace distributary
