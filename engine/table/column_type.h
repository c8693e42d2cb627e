// The type of a table's column, in terms that every destination shares.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace distributary {

struct ColumnType {
  enum class Base : uint8_t {
    boolean,
    integer,
    number,
    decimal,
    text,
    timestamp,        // A point in time.
    local_timestamp,  // Has no zone; we store UTC.
    date,
    json,   // Kept as text, so it holds any JSON.
    jsonb,  // Kept parsed, so it holds only what text and decimal columns hold.
    other,  // Only the destination knows what it holds.
  };

  Base base = Base::text;
  // Bits of an integer or number; digits of a decimal, or of a timestamp's fraction; characters of text. Zero for a
  // decimal or text of any length.
  int32_t size = 0;
  int32_t scale = 0;        // A decimal's digits after the point.
  std::string native = {};  // The destination's name for an `other` type, or a variant.

  static ColumnType of(Base base);
  // Reads a name such as `bigint` or `numeric(10, 2)`, from a fixed list. No part of the text is kept.
  static std::optional<ColumnType> named(std::string_view text);
  static constexpr const char* usual_names =
      "text, boolean, bigint, integer, double precision, numeric(P,S), timestamp, date, json, jsonb, uuid";

  // As SQL spells it.
  [[nodiscard]] std::string name() const;
  bool operator==(const ColumnType&) const = default;
};

inline bool is_timestamp(const ColumnType& type) {
  return type.base == ColumnType::Base::timestamp || type.base == ColumnType::Base::local_timestamp;
}

}  // namespace distributary
