// Points in time, with nanoseconds, over Java's range of a billion years either way.
#pragma once

#include <chrono>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace distributary {

enum class TimeUnit : uint8_t { sec, milli, micro, nano };

inline constexpr int64_t nanos_per_second = 1'000'000'000;
inline constexpr int64_t seconds_per_day = 86'400;
inline constexpr int64_t max_year = 999'999'999;

struct Instant {
  int64_t seconds;  // Since 1970, rounded down.
  int64_t nanos;    // From 0 to 999,999,999.

  auto operator<=>(const Instant&) const = default;

  static std::optional<Instant> from_epoch(int64_t count, TimeUnit unit);

  // Rounded down. Nothing if it does not fit.
  [[nodiscard]] std::optional<int64_t> to_epoch(TimeUnit unit) const {
    switch (unit) {
      case TimeUnit::sec:
        return seconds;
      case TimeUnit::milli:
        return scaled<1'000>();
      case TimeUnit::micro:
        return scaled<1'000'000>();
      default:
        return scaled<nanos_per_second>();
    }
  }

  static constexpr size_t max_rfc3339_size = 30;
  // Writes it in UTC, with as many groups of three fraction digits as it needs. Null outside the years 0 to 9999.
  char* write_rfc3339(char* out) const;

 private:
  template <int64_t per_second>
  [[nodiscard]] std::optional<int64_t> scaled() const {
    const auto count = static_cast<__int128_t>(seconds) * per_second + nanos / (nanos_per_second / per_second);
    if (count != static_cast<int64_t>(count)) return std::nullopt;
    return static_cast<int64_t>(count);
  }
};

struct Date {
  int64_t year = 1970;
  unsigned month = 1;
  unsigned day = 1;

  // Nothing if there is no such day.
  [[nodiscard]] std::optional<int64_t> days_since_1970() const {
    // The calendar repeats every 400 years, which brings any year within std::chrono's range.
    constexpr int64_t days_in_400_years = 146'097;
    const int64_t cycles = year > 9999 || year < -9999 ? year / 400 : 0;
    const std::chrono::year_month_day date(std::chrono::year(static_cast<int>(year - cycles * 400)),
                                           std::chrono::month(month), std::chrono::day(day));
    if (!date.ok() || year > max_year || year < -max_year) return std::nullopt;
    return cycles * days_in_400_years + std::chrono::sys_days(date).time_since_epoch().count();
  }
};

// Nothing for a time that does not exist. 24:00:00 is the next midnight, and second 60 the next minute.
inline std::optional<int64_t> seconds_into_day(int64_t hour, int64_t minute, int64_t second, int64_t nanos) {
  if (minute > 59 || second > 60 || (hour > 23 && (hour != 24 || (minute | second | nanos) != 0))) return std::nullopt;
  return hour * 3600 + minute * 60 + second;
}

}  // namespace distributary
