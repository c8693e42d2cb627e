#include "stages/add_time/time_reader.h"

#include <fmt/core.h>

#include <charconv>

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

std::optional<Instant> TimeReader::from_integer(std::string_view digits) const {
  int64_t count = 0;
  const auto [end, failure] = std::from_chars(digits.data(), digits.data() + digits.size(), count);
  if (failure != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
  return Instant::from_epoch(count, unit_);
}

std::optional<Instant> TimeReader::by_formats(std::string_view text) const {
  // Without a format to go by, `01-02-03` must not be read as a day in the year 1.
  if (format_.empty() && text.find_first_not_of("0123456789") < 4) return std::nullopt;
  for (const TimeFormat& format : formats_) {
    if (const std::optional<Instant> instant = format.parse(text, defaults_)) return instant;
  }
  return std::nullopt;
}

std::string TimeReader::expectation() const {
  return format_.empty() ? "ISO 8601 or the default format \"%Y-%m-%d %H:%M:%S %z\"" : "the format " + quote(format_);
}

const std::string& TimeReader::unit_name() const { return name_of(unit_); }

}  // namespace distributary
