#include "stages/postgres_output/copy_format.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <bitset>
#include <string>

#include "engine/json/decimal.h"
#include "engine/time/instant.h"

namespace distributary::postgres {
namespace {

using Base = ColumnType::Base;

constexpr int64_t days_to_2000 = 10'957;
constexpr size_t numeric_header = 8;
constexpr int64_t jsonb_version = 1;

struct RowHeader {
  uint16_t fields;
  bool has_runs;
};

// In digits of base 10,000, which the decimal point lies between.
char* put_numeric(char* field, std::string_view number) {
  constexpr int64_t most_after_point = 16'383;
  Decimal decimal = Decimal::parse(number).value_or(Decimal());
  const int64_t scale = std::clamp<int64_t>(-decimal.exponent, 0, most_after_point);
  const int64_t groups_before_point = (decimal.magnitude() + 3) >> 2;
  std::string digits =
      std::string(static_cast<size_t>(4 * groups_before_point - decimal.magnitude()), '0') + decimal.digits;
  digits.erase(digits.find_last_not_of('0') + 1);
  digits.resize((digits.size() + 3) / 4 * 4, '0');
  const auto groups = static_cast<int64_t>(digits.size() / 4);
  char* at = put_integer(field, static_cast<int64_t>(numeric_header) + 2 * groups, 4);
  for (const int64_t part :
       {groups, groups == 0 ? 0 : groups_before_point - 1, decimal.negative ? int64_t{0x4000} : 0, scale})
    at = put_integer(at, part, 2);
  for (const char* digit = digits.data(); digit != digits.data() + digits.size(); digit += 4)
    at = put_integer(at, digit[0] * 1000 + digit[1] * 100 + digit[2] * 10 + digit[3] - '0' * 1111, 2);
  return at;
}

char* put_field(char* at, const ColumnType& type, const Value& value) {
  switch (type.base) {
    case Base::boolean:
      return put_integer_field(at, value.integer, 1);
    case Base::integer:
      return put_integer_field(at, value.integer, static_cast<unsigned>(type.size) / 8);
    case Base::number:
      return type.size == 64 ? put_integer_field(at, std::bit_cast<int64_t>(value.number), 8)
                             : put_integer_field(at, std::bit_cast<int32_t>(static_cast<float>(value.number)), 4);
    case Base::decimal:
      return put_numeric(at, value.text);
    case Base::timestamp:
    case Base::local_timestamp:
      return put_integer_field(at, value.integer - days_to_2000 * seconds_per_day * 1'000'000, 8);
    case Base::date:
      return put_integer_field(at, value.integer - days_to_2000, 4);
    case Base::jsonb:
      return copy_padded(put_integer(put_integer(at, std::ssize(value.text) + 1, 4), jsonb_version, 1), value.text);
    default:
      return copy_padded(put_integer(at, std::ssize(value.text), 4), value.text);
  }
}

struct Footprint {
  size_t bytes;
  size_t alignment;
};

// Once the server has moved all that it can out of the row.
Footprint footprint_of(const ColumnType& type, const Value& value) {
  constexpr size_t longest_kept_inline = 23;
  constexpr size_t pointer = 18;
  constexpr Footprint largest{24, 4};
  if (value.is_null) return {0, 1};
  switch (type.base) {
    case Base::boolean:
      return {1, 1};
    case Base::integer:
    case Base::number:
      return {static_cast<size_t>(type.size) / 8, static_cast<size_t>(type.size) / 8};
    case Base::timestamp:
    case Base::local_timestamp:
      return {8, 8};
    case Base::date:
      return {4, 4};
    case Base::decimal:
      return {std::min(largest.bytes, 9 + value.text.size() / 2), 1};
    case Base::text:
    case Base::json:
      break;
    default:
      return largest;
  }
  if (value.text.size() <= longest_kept_inline) return {value.text.size() + 1, 1};
  // Text of few different bytes may be compressed so well that it stays.
  constexpr size_t fewest_that_cannot = 13;
  std::bitset<256> bytes;
  for (const char byte : value.text) bytes.set(static_cast<unsigned char>(byte));
  return bytes.count() < fewest_that_cannot ? largest : Footprint{pointer, 1};
}

}  // namespace

void encode_fields(const RowLayout& layout, std::span<const Value> values, Buffer& out) {
  constexpr int64_t longest_spelled_run = 3;
  const Table& table = *layout.table;
  size_t room = sizeof(RowHeader);
  for (const Value& value : values)
    room += value.text.size() + 2 * numeric_header + longest_spelled_run * null_field.size();
  char* const start = out.reserve(room);
  char* at = start + sizeof(RowHeader);
  RowHeader header{};
  auto left_out = layout.left_out.begin();
  uint32_t next = 0;
  for (const Value& value : values) {
    if (value.is_null) continue;
    if (value.column != next) {
      int64_t nulls = value.column - next;
      for (; left_out != layout.left_out.end() && *left_out < value.column; ++left_out) --nulls;
      header.has_runs = header.has_runs || nulls > longest_spelled_run;
      at = nulls > longest_spelled_run ? put_integer(at, -nulls, 4)
                                       : std::fill_n(at, null_field.size() * static_cast<size_t>(nulls), null_field[0]);
    }
    at = put_field(at, table[value.column].type, value);
    next = value.column + 1;
  }
  header.fields = static_cast<uint16_t>(next - (left_out - layout.left_out.begin()));
  std::memcpy(start, &header, sizeof header);
  out.end_at(at);
}

char* expand_fields(std::string_view row, size_t fields, char* out) {
  RowHeader header{};
  std::memcpy(&header, row.data(), sizeof header);
  row.remove_prefix(sizeof header);
  while (header.has_runs && !row.empty()) {
    const auto size = static_cast<int32_t>(ntohl(std::bit_cast<uint32_t>(std::array{row[0], row[1], row[2], row[3]})));
    const std::string_view field = row.substr(0, null_field.size() + static_cast<size_t>(std::max(size, 0)));
    out = size < 0 ? std::fill_n(out, null_field.size() * static_cast<size_t>(-size), null_field[0])
                   : std::ranges::copy(field, out).out;
    row.remove_prefix(field.size());
  }
  return std::fill_n(std::ranges::copy(row, out).out, null_field.size() * (fields - header.fields), null_field[0]);
}

std::vector<Value> take_excess(const Table& table, std::vector<Value>& values) {
  // A page's room, less the header of a row of 1600 columns, `_unmapped_data`, and a staged row's two tags.
  size_t room = 8160 - 224 - 28 - 20;
  const auto must_stay = [&](const Value& value) { return table[value.column].required || table.is_key(value.column); };
  for (const Value& value : values) {
    const Footprint footprint = footprint_of(table[value.column].type, value);
    if (must_stay(value)) room -= std::min(room, footprint.bytes + footprint.alignment - 1);
  }
  std::vector<Value> excess;
  size_t used = 0;
  size_t misalignment = 0;  // Values that must stay are paid for, but shift those after them.
  std::erase_if(values, [&](const Value& value) {
    const auto [bytes, alignment] = footprint_of(table[value.column].type, value);
    const size_t cost = (alignment - (used + misalignment) % alignment) % alignment + bytes;
    if (must_stay(value)) {
      misalignment += cost;
    } else if (used + cost <= room) {
      used += cost;
    } else {
      excess.push_back(value);
      return true;
    }
    return false;
  });
  return excess;
}

}  // namespace distributary::postgres
