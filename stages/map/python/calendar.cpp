#include "stages/map/python/calendar.h"

#include <chrono>
#include <cmath>
#include <ctime>

#include "engine/time/instant.h"
#include "stages/map/python/numbers.h"
#include "stages/map/python/operators.h"

namespace distributary::python {
namespace {

namespace chrono = std::chrono;

constexpr int64_t first_instant = -719'162 * micros_per_day;  // Of the year 1.
constexpr int64_t end_of_time = 2'932'897 * micros_per_day;

int64_t days_since_1970(int64_t year, int64_t month, int64_t day) {
  const bool in_range = year >= 1 && year <= 9999 && month >= 1 && month <= 12 && day >= 1 && day <= 31;
  const std::optional<int64_t> days =
      in_range ? Date{year, static_cast<unsigned>(month), static_cast<unsigned>(day)}.days_since_1970() : std::nullopt;
  if (!days) raise("there is no such date");
  return *days;
}

tm local_time(int64_t utc_micros) {
  const time_t seconds = floor_divide(utc_micros, micros_per_second);
  tm local{};
  localtime_r(&seconds, &local);
  return local;
}

int64_t local_offset(int64_t utc_micros) { return local_time(utc_micros).tm_gmtoff * micros_per_second; }

Value scaled(Heap& heap, Operator operation, Value timedelta, Value factor) {
  if (!factor.is_number() || (operation == Operator::floor_divide && !factor.is_int())) return {};
  if (factor.is_int() && operation != Operator::divide)
    return make_timedelta(as_int(apply(heap, operation, integer(timedelta.integer), factor)));
  const long double by = as_double(factor);
  if (operation == Operator::divide && by == 0) raise("division by zero");
  const long double micros =
      std::nearbyint(operation == Operator::divide ? timedelta.integer / by : timedelta.integer * by);
  return make_timedelta(std::abs(micros) < 0x1p64L ? static_cast<__int128_t>(micros) : __int128_t{1} << 64);
}

Value shifted(Value moment, int64_t micros, int sign) {
  if (moment.is(Type::timedelta)) return make_timedelta(__int128_t{micros} * sign + moment.integer);
  if (moment.is(Type::datetime)) return make_datetime(__int128_t{micros} * sign + moment.integer, moment.zone());
  if (!moment.is(Type::date)) return {};
  return {Type::date,
          days_of(make_datetime(
              (__int128_t{floor_divide(micros, micros_per_day)} * sign + moment.integer) * micros_per_day, nullptr))};
}

Value difference(Value later, Value earlier) {
  if (later.is(Type::date)) return make_timedelta(__int128_t{later.integer - earlier.integer} * micros_per_day);
  if (!later.is(Type::datetime)) return {};
  if ((later.zone() == nullptr) != (earlier.zone() == nullptr))
    raise("cannot subtract a datetime that has a zone and one that has none");
  return make_timedelta(later.zone() == nullptr ? later.integer - earlier.integer
                                                : utc_micros_of(later) - utc_micros_of(earlier));
}

}  // namespace

Fields fields_of(Value moment) {
  Fields fields;
  if (!moment.is(Type::time)) {
    const chrono::year_month_day date{chrono::sys_days(chrono::days(days_of(moment)))};
    fields = {static_cast<int>(date.year()), static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day())};
  }
  if (moment.is(Type::date)) return fields;
  const int64_t micros = floor_modulo(moment.integer, micros_per_day);
  const int64_t seconds = micros / micros_per_second;
  return {fields.year,
          fields.month,
          fields.day,
          seconds / 3600,
          seconds / 60 % 60,
          seconds % 60,
          micros % micros_per_second,
          moment.zone()};
}

Value make_moment(Type type, const Fields& fields) {
  const int64_t days = type == Type::time ? 0 : days_since_1970(fields.year, fields.month, fields.day);
  if (type == Type::date) return {type, days};
  const auto below = [](int64_t value, int64_t limit) { return value >= 0 && value < limit; };
  if (!below(fields.hour, 24) || !below(fields.minute, 60) || !below(fields.second, 60) ||
      !below(fields.microsecond, micros_per_second)) {
    raise("there is no such time of day");
  }
  return {type,
          days * micros_per_day + (fields.hour * 3600 + fields.minute * 60 + fields.second) * micros_per_second +
              fields.microsecond,
          fields.zone};
}

Value make_datetime(__int128_t micros, const Timezone* zone) {
  if (micros < first_instant || micros >= end_of_time) raise("the date is outside the years 1 to 9999");
  return {Type::datetime, static_cast<int64_t>(micros), zone};
}

Value make_timedelta(__int128_t micros) {
  if (micros > INT64_MAX || micros < -INT64_MAX) raise("a timedelta is longer than the limit of 292,000 years");
  return {Type::timedelta, static_cast<int64_t>(micros)};
}

const Timezone* make_zone(Heap& heap, int64_t offset) {
  if (std::abs(offset) >= micros_per_day) raise("a zone's offset must be less than a day");
  return offset == 0 ? &utc : heap.timezone({offset}).zone();
}

int64_t first_monday_of(int64_t year) {
  const int64_t january_4 = chrono::sys_days(chrono::year(static_cast<int>(year)) / 1 / 4).time_since_epoch().count();
  return january_4 - weekday_of(january_4);
}

int64_t utc_micros_of(Value datetime) {
  if (datetime.zone() != nullptr) return datetime.integer - datetime.zone()->offset;
  // Around a change of the clocks Python takes the offset from before it, if that is possible at all.
  const int64_t before = local_offset(datetime.integer - micros_per_day);
  const int64_t after = local_offset(datetime.integer + micros_per_day);
  const bool is_after = before != after && local_offset(datetime.integer - before) != before &&
                        local_offset(datetime.integer - after) == after;
  return datetime.integer - (is_after ? after : before);
}

const Timezone* local_zone_at(Heap& heap, int64_t utc_micros) {
  const tm local = local_time(utc_micros);
  return heap
      .timezone({local.tm_gmtoff * micros_per_second, heap.text(local.tm_zone == nullptr ? "" : local.tm_zone).text()})
      .zone();
}

Value apply_to_times(Heap& heap, Operator operation, Value left, Value right) {
  const bool by_timedelta = right.is(Type::timedelta);
  if (operation == Operator::add)
    return by_timedelta               ? shifted(left, right.integer, 1)
           : left.is(Type::timedelta) ? shifted(right, left.integer, 1)
                                      : Value();
  if (operation == Operator::subtract)
    return by_timedelta              ? shifted(left, right.integer, -1)
           : left.type == right.type ? difference(left, right)
                                     : Value();
  if (operation == Operator::multiply && by_timedelta) return scaled(heap, operation, right, left);
  if (!left.is(Type::timedelta) || operation > Operator::modulo) return {};
  if (!by_timedelta) return operation == Operator::modulo ? Value() : scaled(heap, operation, left, right);
  const Value ratio = apply(heap, operation, integer(left.integer), integer(right.integer));
  return operation == Operator::modulo ? make_timedelta(ratio.integer) : ratio;
}

}  // namespace distributary::python
