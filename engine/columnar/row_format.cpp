#include "engine/columnar/row_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "distributary/json.h"
#include "engine/columnar/column_view.h"
#include "engine/json/decimal.h"
#include "engine/json/strings.h"
#include "engine/time/iso8601.h"

namespace distributary {
namespace {

using Base = ColumnType::Base;

constexpr size_t longest_header = 7;

char* put_header(char* at, uint32_t column, size_t size) {
  const auto narrow_column = static_cast<uint16_t>(column);
  std::memcpy(at, &narrow_column, 2);
  at[2] = static_cast<char>(std::min<size_t>(size, long_size));
  if (size < long_size) return at + 3;
  const auto narrow_size = static_cast<uint32_t>(size);
  std::memcpy(at + 3, &narrow_size, 4);
  return at + longest_header;
}

// `number` fits the type.
[[gnu::noinline]] __int128_t scaled(std::string_view number, int32_t scale) {
  const Decimal decimal = Decimal::parse(number).value_or(Decimal());
  __uint128_t digits = 0;
  for (int64_t place = 0; !decimal.is_zero() && place < std::min<int64_t>(decimal.magnitude() + scale, 38); ++place)
    digits = digits * 10 + (place < std::ssize(decimal.digits)
                                ? static_cast<unsigned>(decimal.digits[static_cast<size_t>(place)] - '0')
                                : 0);
  return static_cast<__int128_t>(decimal.negative ? -digits : digits);
}

std::optional<std::string> time_text(std::optional<Instant> instant) {
  std::array<char, Instant::max_rfc3339_size> text{};
  char* end = instant ? instant->write_rfc3339(text.data()) : nullptr;
  return end == nullptr ? std::nullopt : std::optional(std::string(text.data(), end));
}

template <class Number>
std::optional<std::string> bytes_of_number(const std::string& text) {
  Number number{};
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  return failure == std::errc() && end == text.data() + text.size() ? std::optional(std::string(bytes_of(number)))
                                                                    : std::nullopt;
}

}  // namespace

void put_value(Buffer& row, uint32_t column, std::string_view bytes) {
  row.end_at(
      std::ranges::copy(bytes, put_header(row.reserve(longest_header + bytes.size()), column, bytes.size())).out);
}

void encode_row(const Table& table, std::span<const Value> values, Buffer& out) {
  constexpr size_t most_without_text = longest_header + sizeof(__int128_t);
  const size_t room = values.size() * most_without_text;
  char* at = out.reserve(room);
  const char* limit_of_text = out.limit() - room;
  const auto put_plain = [&](uint32_t column, const auto& plain) {
    at = put_header(at, column, sizeof plain);
    std::memcpy(std::exchange(at, at + sizeof plain), &plain, sizeof plain);
  };
  for (const Value& value : values) {
    const std::string_view text = value.text;
    // Only text, JSON and decimals have text, so the others need no look at the table.
    if (text.data() == nullptr) {
      put_plain(value.column, value.integer);
    } else if (const ColumnType& type = table[value.column].type; type.base == Base::decimal) [[unlikely]] {
      put_plain(value.column, scaled(text, type.scale));
    } else {
      if (std::ssize(text) > limit_of_text - at) [[unlikely]] {
        out.end_at(at);
        at = out.reserve(room + text.size());
        limit_of_text = out.limit() - room;
      }
      at = copy_padded(put_header(at, value.column, text.size()), text);
    }
  }
  out.end_at(at);
}

std::optional<std::string> text_of(const ColumnType& type, std::string_view bytes) {
  if (is_text(type)) return std::string(bytes);
  const auto integer = read_as<int64_t>(bytes.data());
  switch (type.base) {
    case Base::boolean:
      return integer != 0 ? "true" : "false";
    case Base::integer:
      return std::to_string(integer);
    case Base::number: {
      const auto number = read_as<double>(bytes.data());
      if (!std::isfinite(number)) return std::isnan(number) ? "NaN" : number < 0 ? "-Infinity" : "Infinity";
      return Json(number).text();
    }
    case Base::decimal: {
      const auto digits = read_as<__int128_t>(bytes.data());
      std::string text = fmt::format("{:0{}}", digits < 0 ? -digits : digits, type.scale + 1);
      if (type.scale != 0) text.insert(text.size() - static_cast<size_t>(type.scale), ".");
      return (digits < 0 ? "-" : "") + text;
    }
    case Base::date: {
      const std::optional<std::string> text = time_text(Instant{integer * seconds_per_day, 0});
      return text ? std::optional(text->substr(0, text->find('T'))) : text;
    }
    default: {
      std::optional<std::string> text = time_text(Instant::from_epoch(integer, TimeUnit::micro));
      if (text && type.base == Base::local_timestamp) text->replace(text->find('T'), 1, " ").pop_back();
      return text;
    }
  }
}

std::optional<std::string> json_of(const ColumnType& type, std::string_view bytes) {
  std::optional<std::string> text = text_of(type, bytes);
  const bool is_time = type.base == Base::timestamp || type.base == Base::local_timestamp || type.base == Base::date;
  if (text && type.base == Base::local_timestamp) text->replace(text->find(' '), 1, "T");
  return text && (is_time || type.base == Base::text) ? quote(*text) : text;
}

std::optional<std::string> bytes_from(const ColumnType& type, const std::string& text) {
  const auto from = [](std::optional<int64_t> integer) {
    return integer ? std::optional(std::string(bytes_of(*integer))) : std::nullopt;
  };
  switch (type.base) {
    case Base::boolean:
      return from(text == "true" ? 1 : 0);
    case Base::integer:
      return bytes_of_number<int64_t>(text);
    case Base::number:
      return bytes_of_number<double>(text);
    case Base::decimal:
      if (const std::optional<Json> json = Json::parse(text);
          !json || (!json->is(Kind::number) && !json->is(Kind::integer)))
        return std::nullopt;
      return std::string(bytes_of(scaled(text, type.scale)));
    case Base::date:
      return from(parse_iso_date(text));
    case Base::timestamp:
    case Base::local_timestamp: {
      const std::optional<Instant> instant = parse_iso8601(text, Zone());
      return from(instant ? instant->to_epoch(TimeUnit::micro) : std::nullopt);
    }
    default:
      return text;
  }
}

}  // namespace distributary
