// Dates and times from text. Python's strptime matches like a regular expression, and differs from Ruby's in add_time.
#include <fmt/core.h>

#include <array>
#include <optional>
#include <span>

#include "engine/base/time_text.h"
#include "stages/map/python/calendar.h"
#include "stages/map/python/text.h"

namespace distributary::python {
namespace {

bool take_exactly(std::string_view& text, size_t count, int64_t& value) {
  const size_t before = text.size();
  value = take_number(text, count).value_or(0);
  return before - text.size() == count;
}

bool take_date(std::string_view& text, Fields& fields) {
  if (!take_exactly(text, 4, fields.year)) return false;
  const bool dashes = take(text, '-');
  if (!take(text, 'W'))
    return take_exactly(text, 2, fields.month) && take(text, '-') == dashes && take_exactly(text, 2, fields.day);
  int64_t week = 0;
  int64_t weekday = 1;
  if (!take_exactly(text, 2, week)) return false;
  const bool has_day = dashes ? take(text, '-') : !text.empty() && is_ascii_digit(text[0]);
  if (has_day && !take_exactly(text, 1, weekday)) return false;
  const int64_t days = first_monday_of(fields.year) + 7 * (week - 1) + weekday - 1;
  if (week < 1 || weekday < 1 || weekday > 7 || days >= first_monday_of(fields.year + 1)) return false;
  fields = fields_of({Type::date, days});
  return true;
}

// HH, then optional minutes, seconds and fraction, with or without colons.
bool take_clock(std::string_view& text, Fields& fields) {
  if (!take_exactly(text, 2, fields.hour)) return false;
  const bool colons = text.starts_with(':');
  for (int64_t* part : {&fields.minute, &fields.second}) {
    if (colons ? !take(text, ':') : text.empty() || !is_ascii_digit(text[0])) break;
    if (!take_exactly(text, 2, *part)) return false;
  }
  if (!take(text, '.') && !take(text, ',')) return true;
  const std::optional<int64_t> nanos = take_fraction(text, any_length);
  fields.microsecond = nanos.value_or(0) / 1000;
  return nanos.has_value();
}

bool take_zone(Heap& heap, std::string_view& text, const Timezone*& zone) {
  const bool west = text.starts_with('-');
  Fields size;
  if (!take(text, 'Z') && !((take(text, '+') || take(text, '-')) && take_clock(text, size))) return false;
  const int64_t micros = (size.hour * 3600 + size.minute * 60 + size.second) * micros_per_second + size.microsecond;
  zone = make_zone(heap, west ? -micros : micros);
  return true;
}

std::string_view expansion_of(char directive) {
  return directive == 'c' ? "%a %b %d %H:%M:%S %Y" : directive == 'x' ? "%m/%d/%y" : directive == 'X' ? "%H:%M:%S" : "";
}

class Matcher {
 public:
  explicit Matcher(Heap& heap) : heap_(heap) {}

  bool match(std::string_view text, std::string_view format) {
    for (; !format.empty() && format[0] != '%'; format.remove_prefix(1)) {
      if (!distributary::is_space(format[0])) {
        if (!take_in_any_case(text, format.substr(0, 1))) return false;
      } else if (format.size() == 1 || !distributary::is_space(format[1])) {
        if (text.empty() || !distributary::is_space(text[0])) return false;
        skip_spaces(text);
      }
    }
    if (format.empty()) {
      left_over_ = !text.empty();  // The first match is final, even if another would have taken all the text.
      return true;
    }
    const Nesting nesting;
    if (const std::string_view parts = expansion_of(format[1]); !parts.empty())
      return match(text, std::string(parts).append(format.substr(2)));
    return match_directive(format[1], text, format.substr(2));
  }

  [[nodiscard]] Value result() const {
    if (left_over_) raise("text is left over after the format of strptime");
    Fields fields = fields_;
    if (short_year_ >= 0) fields.year = short_year_ + (short_year_ <= 68 ? 2000 : 1900);
    if (half_day_hour_ >= 0) fields.hour = half_day_hour_ % 12 + (meridiem_ == 2 ? 12 : 0);
    if (day_of_year_ > 0) fields.month = fields.day = 1;
    const Value moment = make_moment(Type::datetime, fields);
    return day_of_year_ > 0 ? make_datetime(moment.integer + (day_of_year_ - 1) * micros_per_day, fields.zone) : moment;
  }

 private:
  bool match_directive(char directive, std::string_view text, std::string_view rest) {
    constexpr std::array<std::string_view, 2> meridiems{"am", "pm"};
    constexpr std::array<std::string_view, 2> zone_names{"utc", "gmt"};
    const auto number = [&](int64_t& field, size_t fewest, size_t most, int64_t low, int64_t high) {
      for (size_t count = most; count >= fewest; --count) {
        if (std::string_view after = text;
            take_exactly(after, count, field) && field >= low && field <= high && match(after, rest))
          return true;
      }
      return false;
    };
    const auto word = [&](int64_t& field, std::span<const std::string_view> words, size_t length) {
      for (field = 1; field <= std::ssize(words); ++field) {
        if (take_in_any_case(text, words[static_cast<size_t>(field - 1)].substr(0, length))) return match(text, rest);
      }
      return false;
    };
    switch (directive) {
      case 'Y':
        return number(fields_.year, 4, 4, 0, 9999);
      case 'y':
        return number(short_year_, 2, 2, 0, 99);
      case 'm':
        return number(fields_.month, 1, 2, 1, 12);
      case 'd':
        return number(fields_.day, 1, take(text, ' ') ? 1 : 2, 1, 31);
      case 'j':
        return number(day_of_year_, 1, 3, 1, 366);
      case 'H':
        return number(fields_.hour, 1, 2, 0, 23);
      case 'I':
        return number(half_day_hour_, 1, 2, 1, 12);
      case 'M':
        return number(fields_.minute, 1, 2, 0, 59);
      case 'S':
        return number(fields_.second, 1, 2, 0, 61);
      case 'w':
        return number(unused_, 1, 1, 0, 6);
      case 'u':
        return number(unused_, 1, 1, 1, 7);
      case 'b':
      case 'B':
        return word(fields_.month, month_names, directive == 'b' ? 3 : any_length);
      case 'a':
      case 'A':
        return word(unused_, weekday_names, directive == 'a' ? 3 : any_length);
      case 'p':
        return word(meridiem_, meridiems, any_length);
      case 'Z':
        return word(unused_, zone_names, any_length);
      case 'z':
        return match_offset(text, rest);
      case 'f':
        return match_fraction(text, rest);
      default:
        return take(text, '%') && match(text, rest);
    }
  }

  bool match_fraction(std::string_view text, std::string_view rest) {
    for (size_t count = 6; count > 0; --count) {
      std::string_view after = text;
      const std::optional<int64_t> nanos = take_fraction(after, count);
      fields_.microsecond = nanos.value_or(0) / 1000;
      if (nanos && match(after, rest)) return true;
    }
    return false;
  }

  bool match_offset(std::string_view text, std::string_view rest) {
    const size_t before = text.size();
    const bool is_utc = text.starts_with('Z');
    return take_zone(heap_, text, fields_.zone) && (is_utc || before - text.size() >= 5) && match(text, rest);
  }

  Heap& heap_;
  Fields fields_;
  int64_t short_year_ = -1;
  int64_t half_day_hour_ = -1;
  int64_t meridiem_ = 0;
  int64_t day_of_year_ = 0;
  int64_t unused_ = 0;
  bool left_over_ = false;
};

}  // namespace

Value fromisoformat(Heap& heap, Type type, std::string_view text) {
  Fields fields;
  if (type != Type::time && !take_date(text, fields)) return {};
  if (type == Type::time || (type == Type::datetime && !text.empty())) {
    text.remove_prefix(type == Type::datetime ? first_letter(text).size() : text.starts_with('T') ? 1 : 0);
    if (!take_clock(text, fields)) return {};
    if (text.size() > 1) take(text, ' ');
    if (!text.empty() && !take_zone(heap, text, fields.zone)) return {};
  }
  return text.empty() ? make_moment(type, fields) : Value();
}

void check_strptime_format(std::string_view format) {
  for (size_t percent = format.find('%'); percent != std::string_view::npos; percent = format.find('%', percent + 2)) {
    if (percent + 1 == format.size() || !is_in("YymdjHIMSwubBaApZzfcxX%", format[percent + 1])) {
      raise(fmt::format("strptime does not support the directive {}", format.substr(percent, 2)));
    }
  }
}

Value strptime(Heap& heap, std::string_view text, std::string_view format) {
  check_strptime_format(format);
  Matcher matcher(heap);
  if (!matcher.match(text, format)) raise("the text does not match the format of strptime");
  return matcher.result();
}

}  // namespace distributary::python
