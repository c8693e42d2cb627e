// The functions, methods and attributes of Python's datetime module.
#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include "stages/map/python/builtins.h"
#include "stages/map/python/calendar.h"
#include "stages/map/python/decimals.h"
#include "stages/map/python/numbers.h"
#include "stages/map/python/operators.h"
#include "stages/map/python/text.h"

namespace distributary::python {
namespace {

constexpr int64_t ordinal_of_1970 = 719'163;
constexpr std::array field_order{&Fields::year,   &Fields::month,  &Fields::day,        &Fields::hour,
                                 &Fields::minute, &Fields::second, &Fields::microsecond};

const Timezone* as_zone(Value value) {
  if (value.is_given() && !value.is(Type::timezone)) raise_type("a timezone or None", value);
  return value.is_given() ? value.zone() : nullptr;
}

Value zone_value(const Timezone* zone) { return zone == nullptr ? none : Value{Type::timezone, 0, zone}; }

// `args` holds the type's own fields in order, and then its zone if it has one.
Value with_fields(Type type, Fields fields, Args args) {
  for (size_t field = type == Type::time ? 3 : 0; field < (type == Type::date ? 3 : field_order.size());
       ++field, ++args) {
    if (!args->is(Type::absent)) fields.*field_order[field] = as_int(*args);
  }
  if (type != Type::date && !args->is(Type::absent)) fields.zone = as_zone(*args);
  return make_moment(type, fields);
}

template <Type type>
Value construct(Runtime& /*runtime*/, Args args) {
  return with_fields(type, {}, args);
}

Value replace(Runtime& /*runtime*/, Args args) { return with_fields(args[0].type, fields_of(args[0]), args + 1); }

// `number` of `unit` microseconds each, to the nearest microsecond.
__int128_t in_micros(Heap& heap, Value number, int64_t unit) {
  if (number.is_small_int()) return __int128_t{number.integer} * unit;
  if (!number.is(Type::floating))
    return as_int(heap.whole_number(rescale(exact_product(as_decimal(number), as_decimal(integer(unit))), 0)));
  const double whole = std::trunc(number.floating());
  return __int128_t{as_int(to_int(heap, number))} * unit +
         std::llrint((number.floating() - whole) * static_cast<double>(unit));
}

Value timedelta(Runtime& runtime, Args args) {
  constexpr std::array<int64_t, 7> units{micros_per_day,           micros_per_second, 1, 1000, 60 * micros_per_second,
                                         3600 * micros_per_second, 7 * micros_per_day};
  __int128_t total = 0;
  for (size_t unit = 0; unit < units.size(); ++unit) {
    if (!args[unit].is(Type::absent)) total += in_micros(*runtime.heap, args[unit], units[unit]);
  }
  return make_timedelta(total);
}

Value timezone(Runtime& runtime, Args args) {
  if (!args[0].is(Type::timedelta)) raise_type("a timedelta", args[0]);
  const Timezone* zone = make_zone(*runtime.heap, args[0].integer);
  return args[1].is(Type::absent) ? zone_value(zone) : runtime.heap->timezone({zone->offset, as_text(args[1])});
}

// With no zone: on the process's clock, and naive.
Value at_instant(Heap& heap, __int128_t utc_micros, const Timezone* zone) {
  const int64_t instant = make_datetime(utc_micros, nullptr).integer;
  return make_datetime(utc_micros + (zone != nullptr ? zone : local_zone_at(heap, instant))->offset, zone);
}

Value fromtimestamp(Runtime& runtime, Args args) {
  return at_instant(*runtime.heap, in_micros(*runtime.heap, args[0], micros_per_second), as_zone(args[1]));
}

int64_t micros_now() {
  return std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now().time_since_epoch()).count();
}

Value now(Runtime& runtime, Args args) { return at_instant(*runtime.heap, micros_now(), as_zone(args[0])); }

template <Value (*make)(Runtime&, Args)>
Value date_of(Runtime& runtime, Args args) {
  return {Type::date, days_of(make(runtime, args))};
}

Value fromordinal(Runtime& /*runtime*/, Args args) {
  return make_datetime((__int128_t{as_int(args[0])} - ordinal_of_1970) * micros_per_day, nullptr);
}

Value fromisocalendar(Runtime& /*runtime*/, Args args) {
  const int64_t year = fields_of(make_moment(Type::date, {as_int(args[0])})).year;
  const int64_t weeks = (first_monday_of(year + 1) - first_monday_of(year)) / 7;
  if (as_int(args[1]) < 1 || args[1].integer > weeks || as_int(args[2]) < 1 || args[2].integer > 7)
    raise("there is no such week or weekday");
  return make_datetime(
      __int128_t{first_monday_of(year) + 7 * (args[1].integer - 1) + args[2].integer - 1} * micros_per_day, nullptr);
}

Value combine(Runtime& /*runtime*/, Args args) {
  if (!args[0].is(Type::date) && !args[0].is(Type::datetime)) raise_type("a date", args[0]);
  if (!args[1].is(Type::time)) raise_type("a time", args[1]);
  return make_datetime(days_of(args[0]) * micros_per_day + args[1].integer,
                       args[2].is(Type::absent) ? args[1].zone() : as_zone(args[2]));
}

template <Type type>
Value from_iso(Runtime& runtime, Args args) {
  const Value moment = fromisoformat(*runtime.heap, type, as_text(args[0]));
  if (moment.is(Type::absent)) raise("fromisoformat cannot read the text as ISO 8601");
  return moment;
}

Value to_iso(Runtime& runtime, Args args) {
  const bool has_separator = args[0].is(Type::datetime);
  const Value timespec = args[has_separator ? 2 : 1];
  const std::string_view separator = has_separator && !args[1].is(Type::absent) ? as_text(args[1]) : "T";
  if (length_of(separator) != 1) raise("the separator must be one character");
  return runtime.heap->text(isoformat(args[0], separator, timespec.is(Type::absent) ? "auto" : as_text(timespec)));
}

Value astimezone(Runtime& runtime, Args args) {
  const int64_t instant = utc_micros_of(args[0]);
  return at_instant(*runtime.heap, instant,
                    args[1].is_given() ? as_zone(args[1]) : local_zone_at(*runtime.heap, instant));
}

Value in_seconds(Runtime& runtime, int64_t micros) {
  return apply(*runtime.heap, Operator::divide, integer(micros), integer(micros_per_second));
}

Value isocalendar(Runtime& runtime, Args args) {
  const int64_t days = days_of(args[0]);
  const int64_t year = fields_of({Type::date, days - weekday_of(days) + 3}).year;  // A week belongs to its Thursday's.
  const Value result = runtime.heap->list(
      Values({integer(year), integer((days - first_monday_of(year)) / 7 + 1), integer(weekday_of(days) + 1)},
             runtime.heap),
      Type::tuple);
  result.list().view_name = iso_calendar_name;
  return result;
}

template <size_t item>
Value iso_calendar_item(Runtime& /*runtime*/, Args args) {
  if (args[0].list().view_name != iso_calendar_name) raise("only the tuple from isocalendar() has this attribute");
  return args[0].list().items[item];
}

template <int64_t Fields::* field>
Value field_of(Runtime& /*runtime*/, Args args) {
  return integer(fields_of(args[0]).*field);
}

template <bool with_zone>
Value time_of(Runtime& /*runtime*/, Args args) {
  return {Type::time, floor_modulo(args[0].integer, micros_per_day), with_zone ? args[0].zone() : nullptr};
}

template <Type type, bool latest>
Value bound(Runtime& /*runtime*/, Args /*args*/) {
  return make_moment(type, latest ? Fields{9999, 12, 31, 23, 59, 59, 999'999} : Fields{1});
}

Value utc_zone(Runtime& /*runtime*/, Args /*args*/) { return zone_value(&utc); }

void add_functions(Builtins& builtins) {
  builtins.add({
      {"datetime.datetime", "year month day hour? minute? second? microsecond? tzinfo?", Type::datetime,
       construct<Type::datetime>},
      {"datetime.date", "year month day", Type::date, construct<Type::date>},
      {"datetime.time", "hour? minute? second? microsecond? tzinfo?", Type::time, construct<Type::time>},
      {"datetime.timedelta", "days? seconds? microseconds? milliseconds? minutes? hours? weeks?", Type::timedelta,
       timedelta},
      {"datetime.timezone", "offset name?", Type::timezone, timezone},
      {"datetime.timezone.utc", ".", Type::timezone, utc_zone},
      {"datetime.UTC", ".", Type::timezone, utc_zone},
      {"datetime.datetime.min", ".", Type::datetime, bound<Type::datetime, false>},
      {"datetime.datetime.max", ".", Type::datetime, bound<Type::datetime, true>},
      {"datetime.date.min", ".", Type::date, bound<Type::date, false>},
      {"datetime.date.max", ".", Type::date, bound<Type::date, true>},
      {"datetime.time.min", ".", Type::time, bound<Type::time, false>},
      {"datetime.time.max", ".", Type::time, bound<Type::time, true>},
      {"datetime.datetime.fromisoformat", "date_string", Type::datetime, from_iso<Type::datetime>},
      {"datetime.date.fromisoformat", "date_string", Type::date, from_iso<Type::date>},
      {"datetime.time.fromisoformat", "time_string", Type::time, from_iso<Type::time>},
      {"datetime.datetime.strptime", "date_string format", Type::datetime,
       [](Runtime& runtime, Args args) { return strptime(*runtime.heap, as_text(args[0]), as_text(args[1])); }},
      {"datetime.datetime.fromtimestamp", "timestamp tz?", Type::datetime, fromtimestamp},
      {"datetime.date.fromtimestamp", "timestamp", Type::date, date_of<fromtimestamp>},
      {"datetime.datetime.utcfromtimestamp", "timestamp", Type::datetime,
       [](Runtime& runtime, Args args) {
         return make_datetime(in_micros(*runtime.heap, args[0], micros_per_second), nullptr);
       }},
      {"datetime.datetime.fromordinal", "ordinal", Type::datetime, fromordinal},
      {"datetime.date.fromordinal", "ordinal", Type::date, date_of<fromordinal>},
      {"datetime.datetime.fromisocalendar", "year week day", Type::datetime, fromisocalendar},
      {"datetime.date.fromisocalendar", "year week day", Type::date, date_of<fromisocalendar>},
      {"datetime.datetime.combine", "date time tzinfo?", Type::datetime, combine},
      {"datetime.datetime.now", "tz?", Type::datetime, now, Effect::reads_clock},
      {"datetime.datetime.today", "", Type::datetime, now, Effect::reads_clock},
      {"datetime.date.today", "", Type::date, date_of<now>, Effect::reads_clock},
      {"datetime.datetime.utcnow", "", Type::datetime,
       [](Runtime&, Args) { return make_datetime(micros_now(), nullptr); }, Effect::reads_clock},
  });
}

}  // namespace

void add_datetime_module(Builtins& builtins) {
  add_functions(builtins);
  builtins.add_methods(
      {Type::datetime, Type::date},
      {
          {"year", ".", Type::integer, field_of<&Fields::year>},
          {"month", ".", Type::integer, field_of<&Fields::month>},
          {"day", ".", Type::integer, field_of<&Fields::day>},
          {"weekday", "", Type::integer, [](Runtime&, Args args) { return integer(weekday_of(days_of(args[0]))); }},
          {"isoweekday", "", Type::integer,
           [](Runtime&, Args args) { return integer(weekday_of(days_of(args[0])) + 1); }},
          {"toordinal", "", Type::integer,
           [](Runtime&, Args args) { return integer(days_of(args[0]) + ordinal_of_1970); }},
          {"isocalendar", "", Type::tuple, isocalendar},
          {"ctime", "", Type::text,
           [](Runtime& runtime, Args args) { return runtime.heap->text(strftime(args[0], "%a %b %e %H:%M:%S %4Y")); }},
      });
  builtins.add_methods(
      {Type::datetime, Type::time},
      {
          {"hour", ".", Type::integer, field_of<&Fields::hour>},
          {"minute", ".", Type::integer, field_of<&Fields::minute>},
          {"second", ".", Type::integer, field_of<&Fields::second>},
          {"microsecond", ".", Type::integer, field_of<&Fields::microsecond>},
          {"tzinfo", ".", Type::absent, [](Runtime&, Args args) { return zone_value(args[0].zone()); }},
          {"utcoffset", "", Type::absent,
           [](Runtime&, Args args) {
             return args[0].zone() == nullptr ? none : make_timedelta(args[0].zone()->offset);
           }},
          {"tzname", "", Type::absent,
           [](Runtime& runtime, Args args) {
             return args[0].zone() == nullptr ? none : runtime.heap->text(zone_name(*args[0].zone()));
           }},
          {"dst", "", Type::none, [](Runtime&, Args) { return none; }},
      });
  builtins.add_methods(
      {Type::datetime, Type::date, Type::time},
      {
          {"strftime", "format", Type::text,
           [](Runtime& runtime, Args args) { return runtime.heap->text(strftime(args[0], as_text(args[1]))); }},
      });
  builtins.add_methods(
      {Type::datetime},
      {
          {"isoformat", "sep? timespec?", Type::text, to_iso},
          {"replace", "year? month? day? hour? minute? second? microsecond? tzinfo?", Type::datetime, replace},
          {"date", "", Type::date, [](Runtime&, Args args) { return Value{Type::date, days_of(args[0])}; }},
          {"time", "", Type::time, time_of<false>},
          {"timetz", "", Type::time, time_of<true>},
          {"timestamp", "", Type::floating,
           [](Runtime& runtime, Args args) { return in_seconds(runtime, utc_micros_of(args[0])); }},
          {"astimezone", "tz?", Type::datetime, astimezone},
      });
  builtins.add_methods({Type::date},
                       {{"isoformat", "", Type::text, to_iso}, {"replace", "year? month? day?", Type::date, replace}});
  builtins.add_methods({Type::time}, {{"isoformat", "timespec?", Type::text, to_iso},
                                      {"replace", "hour? minute? second? microsecond? tzinfo?", Type::time, replace}});
  builtins.add_methods(
      {Type::timedelta},
      {
          {"days", ".", Type::integer,
           [](Runtime&, Args args) { return integer(floor_divide(args[0].integer, micros_per_day)); }},
          {"seconds", ".", Type::integer,
           [](Runtime&, Args args) {
             return integer(floor_modulo(args[0].integer, micros_per_day) / micros_per_second);
           }},
          {"microseconds", ".", Type::integer,
           [](Runtime&, Args args) { return integer(floor_modulo(args[0].integer, micros_per_second)); }},
          {"total_seconds", "", Type::floating,
           [](Runtime& runtime, Args args) { return in_seconds(runtime, args[0].integer); }},
      });
  builtins.add_methods({Type::tuple}, {
                                          {"year", ".", Type::integer, iso_calendar_item<0>},
                                          {"week", ".", Type::integer, iso_calendar_item<1>},
                                          {"weekday", ".", Type::integer, iso_calendar_item<2>},
                                      });
}

}  // namespace distributary::python
