#include "stages/add_time/time_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "distributary/json.h"
#include "engine/base/unicode.h"
#include "engine/json/decimal.h"
#include "engine/json/strings.h"

namespace distributary {
namespace {

const std::vector<std::string> unit_names{"sec", "milli", "micro", "nano"};

// Embulk has each of these options twice; the one without the prefix wins.
std::string key_in_force(Options& block, const std::string& key) {
  const bool has_default = block.has("default_" + key);
  return block.has(key) || !has_default ? key : "default_" + key;
}

TimeDefaults read_defaults(Options& block) {
  TimeDefaults defaults;
  const std::string zone_key = key_in_force(block, "timezone");
  if (const std::optional<std::string> name = block.text(zone_key)) {
    if (const std::optional<Zone> zone = Zone::named(*name)) {
      defaults.zone = *zone;
    } else {
      block.refuse(
          zone_key, fmt::format("{} {} is unknown", zone_key, quote(*name)),
          "use an IANA name such as Europe/Oslo (which needs the tzdata package), an offset such as +09:00, or UTC");
    }
  }
  const std::string date_key = key_in_force(block, "date");
  if (const std::optional<std::string> text = block.text(date_key)) {
    if (const std::optional<int64_t> days = parse_iso_date(*text)) {
      const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(*days))};
      defaults.date = {static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                       static_cast<unsigned>(date.day())};
    } else {
      block.refuse(date_key, fmt::format("{} {} is not a date", date_key, quote(*text)), "write it as 1970-01-01");
    }
  }
  return defaults;
}

bool reads_only_digits(std::string_view format) {
  for (; format.size() >= 2 && format[0] == '%' && is_in("YyCmdjHMSLNsQ", format[1]); format.remove_prefix(2)) {
    if (format.substr(2).starts_with('.')) format.remove_prefix(1);
  }
  return format.empty();
}

// In decimal throughout, as a double has too few digits for microseconds of today.
std::optional<Instant> from_decimal_epoch(std::string_view number, TimeUnit unit) {
  constexpr int64_t most_digits = 28;  // Of nanoseconds; an Instant has fewer.
  const std::optional<Decimal> decimal = Decimal::parse(number);
  if (!decimal) return std::nullopt;
  if (decimal->is_zero()) return Instant{};
  const std::string& digits = decimal->digits;
  const int64_t whole_digits = decimal->magnitude() + 9 - 3 * static_cast<int64_t>(unit);
  if (whole_digits > most_digits) return std::nullopt;
  const auto cut = static_cast<size_t>(std::max<int64_t>(whole_digits, 0));
  __int128_t nanos = 0;
  for (size_t at = 0; at < cut; ++at) nanos = 10 * nanos + (at < digits.size() ? digits[at] - '0' : 0);
  if (decimal->negative) nanos = -nanos - (digits.find_first_not_of('0', cut) != std::string::npos ? 1 : 0);
  const __int128_t seconds = nanos / nanos_per_second - (nanos % nanos_per_second < 0 ? 1 : 0);
  if (seconds != static_cast<int64_t>(seconds)) return std::nullopt;
  std::optional<Instant> instant = Instant::from_epoch(static_cast<int64_t>(seconds), TimeUnit::sec);
  if (instant) instant->nanos = static_cast<int64_t>(nanos - seconds * nanos_per_second);
  return instant;
}

}  // namespace

TimeUnit read_unit(Options& block) {
  return block.choice<TimeUnit>("unix_timestamp_unit", unit_names).value_or(TimeUnit::sec);
}

const std::string& name_of(TimeUnit unit) { return unit_names[static_cast<size_t>(unit)]; }

TimeReader::TimeReader(Options& block)
    : unit_(read_unit(block)), has_unit_(block.has("unix_timestamp_unit")), defaults_(read_defaults(block)) {
  const std::string format_key = key_in_force(block, "timestamp_format");
  if (const std::optional<std::string> format = block.text(format_key)) {
    try {
      formats_.emplace_back(*format);
      format_ = *format;
      const std::string_view directives = std::string_view(format_).substr(format_.starts_with("ruby:") ? 5 : 0);
      formats_numbers_ = !has_unit_ && !directives.empty() && reads_only_digits(directives);
      if (directives == "%s" || directives == "%Q")
        epoch_format_ = directives == "%s" ? TimeUnit::sec : TimeUnit::milli;
    } catch (const Error& error) {
      block.refuse(format_key, error);
    }
    return;
  }
  // Embulk's default, which needs no zero padding, and the forms of ISO 8601 that parse_iso8601 leaves.
  for (const char* format :
       {"%Y-%m-%d %H:%M:%S %z", "%Y%m%dT%H%M%S%z", "%Y%m%dT%H%M%S.%N%z", "%Y%m%dT%H%M%S", "%Y%m%dT%H%M%S.%N", "%F"}) {
    formats_.emplace_back(format);
  }
}

std::optional<Instant> TimeReader::from_number(std::string_view number) const {
  if (formats_numbers_) return by_formats(number);
  int64_t count = 0;
  const auto [end, failure] = std::from_chars(number.data(), number.data() + number.size(), count);
  const bool is_integer = failure == std::errc() && end == number.data() + number.size();
  return is_integer ? Instant::from_epoch(count, unit_) : from_decimal_epoch(number, unit_);
}

std::optional<Instant> TimeReader::by_formats(std::string_view text) const {
  // Without a format to go by, `01-02-03` must not be read as a day in the year 1.
  if (format_.empty() && text.find_first_not_of("0123456789") < 4) return std::nullopt;
  for (const TimeFormat& format : formats_) {
    if (const std::optional<Instant> instant = format.parse(text, defaults_)) return instant;
  }
  const std::optional<Json> epoch = epoch_format_ ? Json::parse(text) : std::nullopt;
  return epoch && epoch_format_ && epoch->is(Kind::number) ? from_decimal_epoch(epoch->dump(), *epoch_format_)
                                                           : std::nullopt;
}

std::string TimeReader::expectation() const {
  return format_.empty() ? "ISO 8601 or the default format \"%Y-%m-%d %H:%M:%S %z\"" : "the format " + quote(format_);
}

const std::string& TimeReader::unit_name() const { return name_of(unit_); }

}  // namespace distributary
