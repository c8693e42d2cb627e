#include "stages/manage_schema/converter.h"

#include <algorithm>
#include <array>
#include <span>
#include <string>

#include "engine/base/unicode.h"
#include "engine/json/decimal.h"
#include "engine/json/strings.h"
#include "engine/json/writer.h"

namespace distributary {
namespace {

using Base = ColumnType::Base;

Fit exact_if(bool fits) { return fits ? Fit::exact : Fit::none; }

Fit to_micros(Instant instant, const ColumnType& type, Value& value) {
  constexpr std::array<uint32_t, 7> nanos_in_last_digit{1'000'000'000, 100'000'000, 10'000'000, 1'000'000,
                                                        100'000,       10'000,      1'000};
  const uint32_t lost = static_cast<uint32_t>(instant.nanos) % nanos_in_last_digit[static_cast<size_t>(type.size)];
  value.integer = instant.seconds * 1'000'000 + (instant.nanos - lost) / 1'000;
  return lost == 0 ? Fit::exact : Fit::nearest;
}

// From 1973 to 2286, seconds have nine or ten digits, so the count of digits tells the unit.
Fit from_epoch(std::string_view number, const ColumnType& type, Value& value) {
  constexpr size_t nano_digits = 9;
  const std::optional<Decimal> decimal = Decimal::parse(number);
  if (!decimal || decimal->negative || decimal->is_zero()) return Fit::none;
  const int64_t whole = decimal->magnitude();
  if (whole < 9 || whole > 19 || whole % 3 == 2) return Fit::none;
  const auto second_digits = static_cast<size_t>(9 + whole % 3);
  std::string digits = decimal->digits;
  const bool has_more = digits.find_first_not_of('0', second_digits + nano_digits) != std::string::npos;
  digits.resize(second_digits + nano_digits, '0');
  const Fit fit =
      to_micros({std::stoll(digits.substr(0, second_digits)), std::stoll(digits.substr(second_digits))}, type, value);
  return has_more ? Fit::nearest : fit;
}

// Readers differ over the calendar before this, so such text is better left as it is.
bool is_plain_date(std::string_view text) { return parse_iso_date(text) && text >= "1583"; }

}  // namespace

ColumnType Converter::detect(const Cell& cell) {
  Value value{};
  switch (cell.kind) {
    case Kind::boolean:
      return ColumnType::of(Base::boolean);
    case Kind::integer:
      return to_integer(cell, 64, value) == Fit::none ? type_of_large(cell.json()) : ColumnType::of(Base::integer);
    case Kind::number:
      return ColumnType::of(to_number(cell, 64, value) == Fit::none ? Base::text : Base::number);
    case Kind::string:
      if (is_plain_date(cell.string(decoded_))) return ColumnType::of(Base::date);
      return ColumnType::of(time_spelling(cell.string(decoded_), last_date_) == TimeSpelling::none ? Base::text
                                                                                                   : Base::timestamp);
    default:
      return ColumnType::of(Base::jsonb);
  }
}

ColumnType Converter::type_of_large(std::string_view integer) const {
  const std::optional<ColumnType> bounded = Digits::of(integer).bounded_decimal();
  if (!bounded) return ColumnType::of(Base::text);
  return settings_.has_bounded_decimals() ? *bounded : ColumnType::of(Base::decimal);
}

bool Converter::is_time(const Cell& cell) {
  Value unused{};
  return to_time(cell, ColumnType::of(Base::timestamp), unused) != Fit::none;
}

Fit Converter::convert_any(const Cell& cell, const Column& column, Value& value, Arena& scratch) {
  const ColumnType& type = column.type;
  switch (type.base) {
    case Base::boolean:
      return to_boolean(cell, value);
    case Base::integer:
      return to_integer(cell, type.size, value);
    case Base::number:
      return to_number(cell, type.size, value);
    case Base::decimal:
      return to_decimal(cell, type, value);
    case Base::text:
      return to_text(cell, type, value, scratch);
    case Base::timestamp:
    case Base::local_timestamp:
      if (const auto epoch = column.takes_epochs ? number_in(cell) : std::nullopt)
        return from_epoch(*epoch, type, value);
      return to_time(cell, type, value);
    case Base::date:
      return to_time(cell, type, value);
    case Base::json:
    case Base::jsonb:
      return to_json(cell, type, value, scratch);
    case Base::other:
      break;
  }
  if (!holds_strings(json_of(cell, scratch))) return Fit::none;
  const std::optional<std::string_view> bytes = store_->convert(type, cell, scratch);
  value.text = bytes.value_or("");
  return exact_if(bytes.has_value());
}

std::string_view Converter::json_of(const Cell& cell, Arena& scratch) {
  if (cell.text != nullptr) return cell.json();
  json_.clear();
  write_json(cell, json_);
  return scratch.copy(json_.view());
}

bool Converter::holds_strings(std::string_view json) const {
  if (store_ == nullptr) return true;
  const std::string_view whole = json;
  for (size_t escape = json.find('\\'); escape != std::string_view::npos; escape = json.find('\\')) {
    json.remove_prefix(escape);
    const char16_t unit = take_escape(json);
    if (is_high_surrogate(unit) ? !json.starts_with('\\') || !is_low_surrogate(take_escape(json))
                                : is_low_surrogate(unit) || (unit == 0 && !store_->limits.text_holds_nul)) {
      return false;
    }
  }
  if (!restricts_text_) return true;
  std::string decoded;
  unescape(whole, decoded);
  return store_->holds_text(decoded);
}

Fit Converter::to_text(const Cell& cell, const ColumnType& type, Value& value, Arena& scratch) {
  if (cell.kind != Kind::string) {
    value.text = json_of(cell, scratch);
  } else if (!cell.escaped) [[likely]] {
    value.text = cell.string(decoded_);
  } else if (holds_strings(cell.json())) {
    value.text = scratch.copy(cell.string(decoded_));
  } else {
    return Fit::none;
  }
  if (!holds_text(value.text)) return Fit::none;
  return exact_if(type.size == 0 || (store_ != nullptr ? store_->length_of(value.text) : code_points_in(value.text)) <=
                                        static_cast<size_t>(type.size));
}

Fit Converter::to_time(const Cell& cell, const ColumnType& type, Value& value) {
  constexpr int64_t start_of_year_1 = -62'135'596'800;
  constexpr int64_t start_of_year_10000 = 253'402'300'800;
  static const Zone utc;
  if (cell.kind != Kind::string) return Fit::none;
  const std::string_view text = cell.string(decoded_);
  std::optional<Instant> instant = parse_iso8601(text, utc, last_date_);
  const bool is_guess = instant && is_guessed_time(text);
  if (const std::optional<int64_t> days = instant ? std::nullopt : parse_iso_date(text))
    instant = Instant{*days * seconds_per_day, 0};
  if (!instant || instant->seconds < start_of_year_1 || instant->seconds >= start_of_year_10000) return Fit::none;
  if (type.base == Base::date) {
    value.integer = instant->seconds / seconds_per_day;
    return exact_if(instant->seconds % seconds_per_day == 0 && instant->nanos == 0 && !is_guess);
  }
  const Fit fit = to_micros(*instant, type, value);
  // Only nine digits of a fraction are read.
  constexpr size_t past_nanoseconds = 29;
  const bool has_more = text.size() > past_nanoseconds &&
                        std::all_of(text.begin() + 20, text.begin() + past_nanoseconds + 1, is_ascii_digit);
  return has_more || is_guess ? Fit::nearest : fit;
}

Fit Converter::to_json(const Cell& cell, const ColumnType& type, Value& value, Arena& scratch) {
  value.text = json_of(cell, scratch);
  if (type.base == Base::json || store_ == nullptr) return exact_if(holds_text(value.text));
  // PostgreSQL's bounds for one jsonb. Each part of it takes up to 20 bytes more than its text.
  constexpr size_t most_bytes = size_t{256} << 20;
  constexpr size_t most_parts = size_t{1} << 23;
  if (cell.extent > most_parts || value.text.size() + size_t{20} * cell.extent >= most_bytes) return Fit::none;
  const auto is_held = [](const Cell& part) {
    constexpr size_t surely_short = 1000;
    if (part.kind != Kind::integer && part.kind != Kind::number) return true;
    if (part.size < surely_short && part.json().find_first_of("eE") == std::string_view::npos) return true;
    Value number{};
    return to_decimal(part, ColumnType::of(Base::decimal), number) == Fit::exact;
  };
  return exact_if(holds_strings(value.text) && std::ranges::all_of(std::span(&cell, cell.extent), is_held));
}

}  // namespace distributary
