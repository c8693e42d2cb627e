// The values of Python's datetime module: their fields, and their text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "stages/map/python/heap.h"
#include "stages/map/python/value.h"

namespace distributary::python {

inline constexpr int64_t micros_per_second = 1'000'000;
inline constexpr int64_t micros_per_day = 86'400 * micros_per_second;
inline constexpr Timezone utc{0};
// The view_name of the named tuple that isocalendar() gives.
inline constexpr std::string_view iso_calendar_name = "datetime.IsoCalendarDate";

inline bool is_temporal(Value value) { return value.type >= Type::date && value.type <= Type::timezone; }

constexpr int64_t floor_divide(int64_t value, int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}
constexpr int64_t floor_modulo(int64_t value, int64_t divisor) {
  return value % divisor + (value % divisor < 0 ? divisor : 0);
}

// Of a date, time or datetime. What it lacks is as on 1 January 1900 at midnight.
struct Fields {
  int64_t year = 1900, month = 1, day = 1, hour = 0, minute = 0, second = 0, microsecond = 0;
  const Timezone* zone = nullptr;
};

[[nodiscard]] Fields fields_of(Value moment);
// Each raises for a moment that does not exist, or lies outside the years 1 to 9999.
[[nodiscard]] Value make_moment(Type type, const Fields& fields);
[[nodiscard]] Value make_datetime(__int128_t micros, const Timezone* zone);
[[nodiscard]] Value make_timedelta(__int128_t micros);
const Timezone* make_zone(Heap& heap, int64_t offset);

// Since 1970, for a date or datetime.
[[nodiscard]] inline int64_t days_of(Value moment) {
  return moment.is(Type::date) ? moment.integer : floor_divide(moment.integer, micros_per_day);
}
// Monday is zero.
[[nodiscard]] inline int64_t weekday_of(int64_t days) { return floor_modulo(days + 3, 7); }
// The Monday that starts an ISO year.
[[nodiscard]] int64_t first_monday_of(int64_t year);

// A naive datetime is taken to be in the process's zone.
[[nodiscard]] int64_t utc_micros_of(Value datetime);
// The process's zone at that instant.
const Timezone* local_zone_at(Heap& heap, int64_t utc_micros);

[[nodiscard]] std::string isoformat(Value moment, std::string_view separator = "T", std::string_view timespec = "auto");
[[nodiscard]] std::string strftime(Value moment, std::string_view format);
[[nodiscard]] std::string zone_name(const Timezone& zone);
[[nodiscard]] std::string temporal_str(Value value);
[[nodiscard]] std::string temporal_repr(Value value);

// `type` is date, time or datetime. Type::absent if the text is not in ISO 8601.
Value fromisoformat(Heap& heap, Type type, std::string_view text);
Value strptime(Heap& heap, std::string_view text, std::string_view format);
// Raises for a format that strptime() cannot follow.
void check_strptime_format(std::string_view format);

}  // namespace distributary::python
