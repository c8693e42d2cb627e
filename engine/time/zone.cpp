#include "engine/time/zone.h"

#include <algorithm>

#include "engine/base/time_text.h"
#include "engine/time/instant.h"
#include "engine/time/zone_names.h"

namespace distributary {
namespace {

constexpr int64_t hour = 3600;

bool take_before_digit(std::string_view& text, char wanted) {
  return text.size() > 1 && is_ascii_digit(text[1]) && take(text, wanted);
}

// What follows the sign: `9`, `0900`, `090030`, `9:00`, `09:00:30` or `5.5`.
std::optional<int64_t> take_magnitude(std::string_view& text) {
  const auto digits = static_cast<size_t>(std::ranges::find_if_not(text, is_ascii_digit) - text.begin());
  if (digits == 0 || digits > 6) return std::nullopt;
  const int64_t hours = take_number(text, 2 - digits % 2).value_or(0);
  int64_t minutes = 0;
  int64_t seconds = 0;
  if (digits > 2 || take_before_digit(text, ':')) {
    minutes = take_number(text, 2).value_or(0);
    if (digits > 4 || (digits <= 2 && take_before_digit(text, ':'))) seconds = take_number(text, 2).value_or(0);
  } else if (take_before_digit(text, '.') || take_before_digit(text, ',')) {
    minutes = take_fraction(text, any_length).value_or(0) * hour / nanos_per_second;
    seconds = minutes % 60;
    minutes /= 60;
  }
  const int64_t total = hours * hour + minutes * 60 + seconds;
  return minutes > 59 || seconds > 59 || total > 18 * hour ? std::nullopt : std::optional(total);
}

std::optional<int64_t> take_signed(std::string_view& text) {
  const bool west = text[0] == '-';
  text.remove_prefix(1);
  const std::optional<int64_t> magnitude = take_magnitude(text);
  return magnitude && west ? -*magnitude : magnitude;
}

// `Eastern Standard Time` or `W. Europe Daylight Time`.
std::optional<int64_t> take_long_name(std::string_view& text) {
  constexpr size_t longest_region = 20;
  for (size_t end = text.find(' '); end <= longest_region; end = text.find(' ', end + 1)) {
    std::string_view rest = text.substr(end);
    const bool summer = take_in_any_case(rest, " daylight time");
    if (!summer && !take_in_any_case(rest, " standard time")) continue;
    const std::optional<int64_t> offset = offset_of_name(to_lower(text.substr(0, end)));
    if (offset) text = rest;
    return offset && summer ? *offset + hour : offset;
  }
  return std::nullopt;
}

}  // namespace

std::optional<int64_t> take_offset(std::string_view& text) {
  const auto at_sign = [&] { return text.starts_with('+') || text.starts_with('-'); };
  if (at_sign()) return take_signed(text);
  if (const std::optional<int64_t> offset = take_long_name(text)) return offset;
  const std::string word = to_lower({text.begin(), std::ranges::find_if_not(text, is_ascii_letter)});
  text.remove_prefix(word.size());
  if ((word == "gmt" || word == "utc" || word == "ut") && at_sign()) return take_signed(text);
  const std::optional<int64_t> offset = offset_of_name(word);
  return offset && take_in_any_case(text, " dst") ? *offset + hour : offset;
}

std::optional<Zone> Zone::named(const std::string& name) {
  Zone zone;
  // cctz would also take a path, or the machine's own zone, and then the same pipeline would differ between machines.
  const bool may_be_iana =
      !name.empty() && name[0] >= 'A' && name[0] <= 'Z' && name.find_first_of(".:") == std::string::npos;
  if (cctz::time_zone rules;
      may_be_iana && name != "UTC" && !name.starts_with("GMT") && cctz::load_time_zone(name, &rules)) {
    zone.rules_ = rules;
    return zone;
  }
  std::string_view text = name;
  const std::optional<int64_t> offset = take_offset(text);
  if (!offset || !text.empty()) return std::nullopt;
  zone.offset_ = *offset;
  return zone;
}

int64_t Zone::by_rules(const cctz::time_zone& rules, int64_t local_seconds) {
  const auto utc = rules.lookup(cctz::civil_second(1970) + local_seconds).pre;
  return utc.time_since_epoch().count();
}

}  // namespace distributary
