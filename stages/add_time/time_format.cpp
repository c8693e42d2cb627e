#include "stages/add_time/time_format.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>
#include <string>

#include "distributary/error.h"
#include "engine/base/time_text.h"

namespace distributary {
namespace {

constexpr std::string_view numeric_directives = "CdeGgHIjkLlMmNQSsUuVWwYy";
constexpr std::string_view worded_directives = "AaBbhPpZz";

std::string_view expansion_of(char directive) {
  switch (directive) {
    case 'F':
      return "%Y-%m-%d";
    case 'T':
    case 'X':
      return "%H:%M:%S";
    case 'R':
      return "%H:%M";
    case 'D':
    case 'x':
      return "%m/%d/%y";
    case 'r':
      return "%I:%M:%S %p";
    case 'c':
      return "%a %b %e %H:%M:%S %Y";
    case '+':
      return "%a %b %e %H:%M:%S %Z %Y";
    case 'v':
      return "%e-%b-%Y";
    case 'n':
    case 't':
      return " ";
    default:
      return {};
  }
}

Error bad_format(std::string cause, std::string remedy) {
  return Error::configuration({std::move(cause), std::move(remedy)});
}

using Number = std::optional<int64_t>;

// Counts from one.
Number take_name(std::string_view& text, std::span<const std::string_view> names) {
  for (size_t name = 0; name < names.size(); ++name) {
    if (take_in_any_case(text, names[name]) || take_in_any_case(text, names[name].substr(0, 3))) return name + 1;
  }
  return std::nullopt;
}

Number take_between(std::string_view& text, size_t most_digits, int64_t low, int64_t high) {
  const Number value = take_number(text, most_digits);
  return value && *value >= low && *value <= high ? value : std::nullopt;
}

Number take_space_padded(std::string_view& text, int64_t low, int64_t high) {
  return take_between(text, take(text, ' ') ? 1 : 2, low, high);
}

Number take_year(std::string_view& text, size_t most_digits) {
  const bool negative = take(text, '-');
  if (!negative) take(text, '+');
  const Number value = take_between(text, most_digits, 0, max_year);
  return value && negative ? -*value : value;
}

Number take_meridiem(std::string_view& text) {
  if (take_in_any_case(text, "am") || take_in_any_case(text, "a.m.")) return 0;
  if (take_in_any_case(text, "pm") || take_in_any_case(text, "p.m.")) return 12;
  return std::nullopt;
}

}  // namespace

struct TimeFormat::Fields {
  Number year, century, year_of_century, month, day, day_of_year, hour, meridiem, minute, second, nanos, offset, epoch;
  TimeUnit epoch_unit = TimeUnit::sec;
  bool before_1970 = false;

  [[nodiscard]] std::optional<Instant> from_epoch(int64_t count) const {
    const int64_t sign = before_1970 ? -1 : 1;
    const std::optional<Instant> whole = Instant::from_epoch(sign * count, epoch_unit);
    if (!whole) return std::nullopt;
    const int64_t shifted = whole->nanos + sign * nanos.value_or(0) + nanos_per_second;
    return Instant{whole->seconds - 1 + shifted / nanos_per_second, shifted % nanos_per_second};
  }

  [[nodiscard]] Number days(const Date& default_date) const {
    Date date{year.value_or(default_date.year), static_cast<unsigned>(month.value_or(default_date.month)),
              static_cast<unsigned>(day.value_or(default_date.day))};
    if (year_of_century) date.year = century.value_or(*year_of_century >= 69 ? 19 : 20) * 100 + *year_of_century;
    if (!day_of_year) return date.days_since_1970();
    const Number new_year = Date{date.year, 1, 1}.days_since_1970();
    if (!new_year || (*day_of_year == 366 && !Date{date.year, 2, 29}.days_since_1970())) return std::nullopt;
    return *new_year + *day_of_year - 1;
  }

  [[nodiscard]] std::optional<Instant> instant(const TimeDefaults& defaults) const {
    if (epoch) return from_epoch(*epoch);
    const Number date = days(defaults.date);
    const Number time = seconds_into_day(meridiem ? hour.value_or(0) % 12 + *meridiem : hour.value_or(0),
                                         minute.value_or(0), second.value_or(0), nanos.value_or(0));
    if (!date || !time) return std::nullopt;
    const int64_t local = *date * seconds_per_day + *time;
    return Instant{offset ? local - *offset : defaults.zone.to_utc(local), nanos.value_or(0)};
  }
};

TimeFormat::TimeFormat(std::string_view format) {
  if (format.starts_with("java:")) {
    throw bad_format("java: formats are not supported", "write it with strptime directives, as in %Y-%m-%d %H:%M:%S");
  }
  compile(format.substr(format.starts_with("ruby:") ? 5 : 0));
  for (size_t item = 1; item < items_.size(); ++item) {
    items_[item - 1].number_follows =
        is_in(numeric_directives, items_[item].directive) || is_ascii_digit(items_[item].literal);
  }
  const auto uses = [this](std::string_view directives) {
    return std::ranges::any_of(items_, [&](const Item& item) { return is_in(directives, item.directive); });
  };
  if (uses("GgUVW") && !uses("sQ") && !(uses("Yy") && (uses("j") || (uses("mbBh") && uses("de"))))) {
    throw bad_format("week dates (%G, %g, %U, %V, %W) are not supported", "use a format with the year, month and day");
  }
  if (!uses(numeric_directives) && !uses(worded_directives)) {
    throw bad_format("the format has no directive, so it could not read a time", "write it as in %Y-%m-%d %H:%M:%S");
  }
}

void TimeFormat::compile(std::string_view format) {
  while (!format.empty()) {
    if (format[0] == '%') {
      add_directive(format);
    } else {
      items_.push_back(is_space(format[0]) ? Item{' '} : Item{0, format[0]});
      format.remove_prefix(1);
    }
  }
}

void TimeFormat::add_directive(std::string_view& format) {
  // Flags, widths and modifiers only matter when a time is written.
  const size_t letter = std::min(format.find_first_not_of("-_^#:0123456789EO", 1), format.size() - 1);
  const std::string_view spelling = format.substr(0, letter + 1);
  const char directive = letter == 0 ? '\0' : format[letter];
  format.remove_prefix(spelling.size());
  const bool stray_width = spelling.find_first_of("123456789") != std::string_view::npos && !is_in("LN", directive);
  const bool stray_colon = is_in(spelling, ':') && directive != 'z';
  const bool known = is_in(numeric_directives, directive) || is_in(worded_directives, directive);
  if (stray_width || stray_colon || (!known && directive != '%' && expansion_of(directive).empty())) {
    throw bad_format(fmt::format("the format has the unknown directive {}", spelling),
                     directive == 'f' ? "write %N for a fraction of a second"
                                      : "docs/add-time.md lists the directives; %% is a percent sign");
  }
  if (known || directive == '%') {
    items_.push_back(known ? Item{directive} : Item{0, '%'});
  } else {
    compile(expansion_of(directive));
  }
}

bool TimeFormat::take_item(const Item& item, std::string_view& text, Fields& fields) {
  const auto limit = [&](size_t digits) { return item.number_follows ? digits : any_length; };
  const auto keep = [](Number& field, Number value) { return (field = value).has_value(); };
  switch (item.directive) {
    case 0:
      return take(text, item.literal);
    case ' ':
      skip_spaces(text);
      return true;
    case 'Y':
      return keep(fields.year, take_year(text, limit(4)));
    case 'C':
      return keep(fields.century, take_year(text, limit(2)));
    case 'y':
      return keep(fields.year_of_century, take_number(text, 2));
    case 'm':
      return keep(fields.month, take_between(text, 2, 1, 12));
    case 'b':
    case 'B':
    case 'h':
      return keep(fields.month, take_name(text, month_names));
    case 'd':
    case 'e':
      return keep(fields.day, take_space_padded(text, 1, 31));
    case 'j':
      return keep(fields.day_of_year, take_between(text, 3, 1, 366));
    case 'H':
    case 'k':
      return keep(fields.hour, take_space_padded(text, 0, 24));
    case 'I':
    case 'l':
      return keep(fields.hour, take_space_padded(text, 1, 12));
    case 'p':
    case 'P':
      return keep(fields.meridiem, take_meridiem(text));
    case 'M':
      return keep(fields.minute, take_number(text, 2));
    case 'S':
      return keep(fields.second, take_number(text, 2));
    case 'L':
      return keep(fields.nanos, take_fraction(text, limit(3)));
    case 'N':
      return keep(fields.nanos, take_fraction(text, limit(9)));
    case 'z':
    case 'Z':
      return keep(fields.offset, take_offset(text));
    case 's':
    case 'Q':
      fields.epoch_unit = item.directive == 's' ? TimeUnit::sec : TimeUnit::milli;
      fields.before_1970 = take(text, '-');
      return keep(fields.epoch, take_number(text, any_length));
    // The rest are checked, and then not used.
    case 'a':
    case 'A':
      return take_name(text, weekday_names).has_value();
    case 'G':
      return take_year(text, limit(4)).has_value();
    case 'g':
      return take_number(text, 2).has_value();
    case 'V':
      return take_between(text, 2, 1, 53).has_value();
    case 'u':
      return take_between(text, 1, 1, 7).has_value();
    case 'w':
      return take_between(text, 1, 0, 6).has_value();
    default:
      return take_space_padded(text, 0, 53).has_value();  // %U and %W
  }
}

std::optional<Instant> TimeFormat::parse(std::string_view text, const TimeDefaults& defaults) const {
  Fields fields;
  for (const Item& item : items_) {
    if (!take_item(item, text, fields)) return std::nullopt;
  }
  skip_spaces(text);
  return text.empty() ? fields.instant(defaults) : std::nullopt;
}

}  // namespace distributary
