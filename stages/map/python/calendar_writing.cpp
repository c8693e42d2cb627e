// Dates and times as text.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <ctime>

#include "engine/base/unicode.h"
#include "stages/map/python/calendar.h"
#include "stages/map/python/spelling.h"

namespace distributary::python {
namespace {

std::string& add_digits(std::string& out, int64_t value, size_t count) {
  out.append(count, '0');
  for (size_t at = out.size(); value != 0; value /= 10) out[--at] = static_cast<char>('0' + value % 10);
  return out;
}

void add_offset(std::string& out, const Timezone* zone, std::string_view colon) {
  if (zone == nullptr) return;
  const Fields size = fields_of({Type::time, std::abs(zone->offset)});
  add_digits(add_digits(out += zone->offset < 0 ? '-' : '+', size.hour, 2) += colon, size.minute, 2);
  if (size.second != 0 || size.microsecond != 0) add_digits(out += colon, size.second, 2);
  if (size.microsecond != 0) add_digits(out += '.', size.microsecond, 6);
}

// Python leaves the rest to the C library, and so do we.
void add_by_c_library(std::string& out, const Fields& fields, const std::string& directive) {
  static const locale_t c_locale = newlocale(LC_TIME_MASK, "C", nullptr);
  const int64_t days = days_of(make_moment(Type::date, fields));
  tm parts{};
  parts.tm_year = static_cast<int>(fields.year - 1900);
  parts.tm_mon = static_cast<int>(fields.month - 1);
  parts.tm_mday = static_cast<int>(fields.day);
  parts.tm_hour = static_cast<int>(fields.hour);
  parts.tm_min = static_cast<int>(fields.minute);
  parts.tm_sec = static_cast<int>(fields.second);
  parts.tm_wday = static_cast<int>((weekday_of(days) + 1) % 7);
  parts.tm_yday = static_cast<int>(days - days_of(make_moment(Type::date, {fields.year})));
  parts.tm_isdst = -1;
  std::array<char, 256> text{};
  out.append(text.data(), strftime_l(text.data(), text.size(), directive.c_str(), &parts, c_locale));
}

std::string timedelta_repr(int64_t micros) {
  const int64_t within_day = floor_modulo(micros, micros_per_day);
  std::string parts;
  for (const auto& [name, count] : {std::pair("days", floor_divide(micros, micros_per_day)),
                                    {"seconds", within_day / micros_per_second},
                                    {"microseconds", within_day % micros_per_second}}) {
    if (count != 0) parts += fmt::format("{}{}={}", parts.empty() ? "" : ", ", name, count);
  }
  return fmt::format("datetime.timedelta({})", parts.empty() ? "0" : parts);
}

}  // namespace

std::string isoformat(Value moment, std::string_view separator, std::string_view timespec) {
  constexpr std::array<std::string_view, 5> timespecs{"hours", "minutes", "seconds", "milliseconds", "microseconds"};
  const Fields fields = fields_of(moment);
  std::string text;
  text.reserve(32);
  if (!moment.is(Type::time))
    add_digits(add_digits(add_digits(text, fields.year, 4) += '-', fields.month, 2) += '-', fields.day, 2);
  if (moment.is(Type::date)) return text;
  const auto detail = timespec != "auto"        ? std::ranges::find(timespecs, timespec) - timespecs.begin()
                      : fields.microsecond != 0 ? 4
                                                : 2;
  if (detail == std::ssize(timespecs))
    raise("timespec must be auto, hours, minutes, seconds, milliseconds or microseconds");
  add_digits(text += moment.is(Type::time) ? "" : separator, fields.hour, 2);
  if (detail >= 1) add_digits(text += ':', fields.minute, 2);
  if (detail >= 2) add_digits(text += ':', fields.second, 2);
  if (detail >= 3) add_digits(text += '.', fields.microsecond / (detail == 3 ? 1000 : 1), detail == 3 ? 3 : 6);
  add_offset(text, fields.zone, ":");
  return text;
}

std::string strftime(Value moment, std::string_view format) {
  const Fields fields = fields_of(moment);
  std::string text;
  for (size_t percent = format.find('%'); percent != std::string_view::npos; percent = format.find('%')) {
    text += format.substr(0, percent);
    const size_t letter = format.substr(percent).starts_with("%:z")
                              ? percent + 2
                              : format.find_first_not_of("-_^#0123456789EO", percent + 1);
    const std::string_view directive = format.substr(0, std::min(letter, format.size() - 1) + 1).substr(percent);
    format.remove_prefix(percent + directive.size());
    switch (directive.size() == 2 || directive == "%:z" ? directive[1] : '\0') {
      case 'Y':
        text += std::to_string(fields.year);
        break;
      case 'm':
        add_digits(text, fields.month, 2);
        break;
      case 'd':
        add_digits(text, fields.day, 2);
        break;
      case 'H':
        add_digits(text, fields.hour, 2);
        break;
      case 'M':
        add_digits(text, fields.minute, 2);
        break;
      case 'S':
        add_digits(text, fields.second, 2);
        break;
      case 'f':
        add_digits(text, fields.microsecond, 6);
        break;
      case 'Z':
        text += fields.zone == nullptr ? "" : zone_name(*fields.zone);
        break;
      default:
        if (directive == "%z" || directive == "%:z") {
          add_offset(text, fields.zone, directive == "%z" ? "" : ":");
        } else {
          add_by_c_library(text, fields, std::string(directive));
        }
    }
  }
  return text += format;
}

std::string zone_name(const Timezone& zone) {
  std::string name(zone.name.value_or("UTC"));
  if (!zone.name && zone.offset != 0) add_offset(name, &zone, ":");
  return name;
}

std::string temporal_str(Value value) {
  if (value.is(Type::timezone)) return zone_name(*value.zone());
  if (!value.is(Type::timedelta)) return isoformat(value, " ");
  const int64_t days = floor_divide(value.integer, micros_per_day);
  const std::string clock = isoformat({Type::time, floor_modulo(value.integer, micros_per_day)});
  return (days == 0 ? "" : fmt::format("{} day{}, ", days, std::abs(days) == 1 ? "" : "s")) +
         clock.substr(clock[0] == '0' ? 1 : 0);
}

std::string temporal_repr(Value value) {
  if (value.is(Type::timedelta)) return timedelta_repr(value.integer);
  if (value.is(Type::timezone)) {
    const Timezone& zone = *value.zone();
    if (zone.offset == 0 && !zone.name) return "datetime.timezone.utc";
    std::string text = "datetime.timezone(" + timedelta_repr(zone.offset);
    if (zone.name) write_repr(borrowed(*zone.name), text += ", ");
    return text + ')';
  }
  const Fields fields = fields_of(value);
  std::string parts = value.is(Type::time) ? "" : fmt::format(", {}, {}, {}", fields.year, fields.month, fields.day);
  if (!value.is(Type::date)) parts += fmt::format(", {}, {}", fields.hour, fields.minute);
  if (fields.second != 0 || fields.microsecond != 0) parts += fmt::format(", {}", fields.second);
  if (fields.microsecond != 0) parts += fmt::format(", {}", fields.microsecond);
  if (fields.zone != nullptr) parts += ", tzinfo=" + temporal_repr({Type::timezone, 0, fields.zone});
  return fmt::format("datetime.{}({})", name_of(value.type), parts.substr(2));
}

}  // namespace distributary::python
