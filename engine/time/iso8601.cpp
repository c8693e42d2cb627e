#include "engine/time/iso8601.h"

#include <algorithm>
#include <cstring>
#include <string>

#include "engine/base/time_text.h"
#include "engine/json/vector16.h"

namespace distributary {
namespace {

unsigned two_digits(const char* at) {
  return static_cast<unsigned>(at[0] - '0') * 10 + static_cast<unsigned>(at[1] - '0');
}

// Whether the first 16 bytes are `YYYY-MM-DDTHH:MM`.
bool starts_with_date_and_minute(const char* text) {
  constexpr uint32_t separator_bit = 1U << 10;
  const Vector16 excess = load16(text) - load16("0000-00-00T00:00");
  const uint32_t fitting = bits_of(excess <= Vector16{9, 9, 9, 9, 0, 9, 9, 0, 9, 9, 0, 9, 9, 0, 9, 9});
  return fitting == 0xFFFF || ((fitting | separator_bit) == 0xFFFF && (text[10] == ' ' || text[10] == 't'));
}

// Whether `text` is `pattern`, in which a zero stands for any digit.
bool has_form(std::string_view text, std::string_view pattern) {
  return std::ranges::equal(
      text, pattern, [](char byte, char wanted) { return wanted == '0' ? is_ascii_digit(byte) : byte == wanted; });
}

[[gnu::noinline]] void read_new_date(const char* head, LastDate& last) {
  std::memcpy(last.text.data(), head, last.text.size());
  last.days =
      Date{two_digits(head) * 100 + two_digits(head + 2), two_digits(head + 5), two_digits(head + 8)}.days_since_1970();
}

inline void read_date(const char* head, LastDate& last) {
  if (std::memcmp(head, last.text.data(), last.text.size()) != 0) [[unlikely]]
    read_new_date(head, last);
}

[[gnu::noinline]] std::optional<Instant> in_zone(std::string_view text, Instant local, const Zone& default_zone) {
  skip_spaces(text);
  if (text.empty()) return Instant{default_zone.to_utc(local.seconds), local.nanos};
  const std::optional<int64_t> offset = take_offset(text);
  skip_spaces(text);
  if (!offset || !text.empty()) return std::nullopt;
  return Instant{local.seconds - *offset, local.nanos};
}

}  // namespace

std::optional<Instant> parse_iso8601(std::string_view text, const Zone& default_zone, LastDate& last) {
  if (text.size() < 16 || !starts_with_date_and_minute(text.data())) return std::nullopt;
  const char* head = text.data();
  read_date(head, last);
  text.remove_prefix(16);
  int64_t second = 0;
  int64_t nanos = 0;
  if (text.size() >= 3 && text[0] == ':' && is_ascii_digit(text[1]) && is_ascii_digit(text[2])) {
    second = two_digits(text.data() + 1);
    text.remove_prefix(3);
    if (take(text, '.') || take(text, ',')) nanos = take_fraction(text, any_length).value_or(-1);
  }
  const std::optional<int64_t> time = seconds_into_day(two_digits(head + 11), two_digits(head + 14), second, nanos);
  if (!last.days || !time || nanos < 0) return std::nullopt;
  const Instant local{*last.days * seconds_per_day + *time, nanos};
  return text == "Z" || text == "+00:00" ? local : in_zone(text, local, default_zone);
}

TimeSpelling time_spelling(std::string_view text, LastDate& last) {
  constexpr size_t to_the_second = 19;
  constexpr size_t longest = 40;
  if (text.size() < to_the_second || text.size() > longest || text[10] == 't' || (text[0] != '1' && text[0] != '2') ||
      !starts_with_date_and_minute(text.data()) || !has_form(text.substr(16, 3), ":00")) {
    return TimeSpelling::none;
  }
  read_date(text.data(), last);
  if (!last.days || two_digits(&text[11]) > 23 || text[14] > '5' || text[17] > '5') return TimeSpelling::none;
  const bool has_t = text[10] == 'T';
  text.remove_prefix(to_the_second);
  if (take(text, '.') && !take_fraction(text, any_length)) return TimeSpelling::none;
  if (text.empty()) return TimeSpelling::loose;
  const TimeSpelling at_best = !take(text, ' ') && has_t ? TimeSpelling::rfc3339 : TimeSpelling::loose;
  if (text == "Z") return at_best;
  if (text == "UTC" || text == "GMT") return TimeSpelling::loose;
  if (!take(text, '+') && !take(text, '-')) return TimeSpelling::none;
  const bool has_colon = has_form(text, "00:00");
  const bool has_minutes = (has_colon || has_form(text, "0000")) && text[text.size() - 2] <= '5';
  if ((!has_minutes && !has_form(text, "00")) || two_digits(text.data()) > 17) return TimeSpelling::none;
  return has_colon ? at_best : TimeSpelling::loose;
}

bool is_guessed_time(std::string_view text) {
  text.remove_prefix(16);
  if (text.starts_with(":60")) return true;
  if (text.empty() || (text.back() == 'Z' && text.size() > 1 && is_ascii_digit(text[text.size() - 2]))) return false;
  std::string zone;
  for (const char byte : text) {
    if (is_ascii_letter(byte)) zone += to_ascii_lower(byte);
  }
  return !zone.empty() && zone != "z" && zone != "utc" && zone != "ut" && zone != "gmt";
}

std::optional<int64_t> parse_iso_date(std::string_view text) {
  if (!has_form(text, "0000-00-00")) return std::nullopt;
  LastDate date;
  read_date(text.data(), date);
  return date.days;
}

}  // namespace distributary
