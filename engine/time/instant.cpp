#include "engine/time/instant.h"

#include <array>

namespace distributary {
namespace {

char* write_digits(char* out, char before, int64_t value, int count) {
  *out++ = before;
  auto rest = static_cast<uint32_t>(value);
  for (int digit = count - 1; digit >= 0; --digit, rest /= 10) out[digit] = static_cast<char>('0' + rest % 10);
  return out + count;
}

}  // namespace

std::optional<Instant> Instant::from_epoch(int64_t count, TimeUnit unit) {
  constexpr int64_t earliest = -31'557'014'167'219'200;
  constexpr int64_t latest = 31'556'889'864'403'199;
  constexpr std::array<int64_t, 4> counts_per_second{1, 1'000, 1'000'000, nanos_per_second};
  const int64_t per_second = counts_per_second[static_cast<size_t>(unit)];
  Instant instant{count / per_second, count % per_second * (nanos_per_second / per_second)};
  if (instant.nanos < 0) instant = {instant.seconds - 1, instant.nanos + nanos_per_second};
  if (instant.seconds < earliest || instant.seconds > latest) return std::nullopt;
  return instant;
}

char* Instant::write_rfc3339(char* out) const {
  constexpr int64_t start_of_year_0 = -62'167'219'200;
  constexpr int64_t start_of_year_10000 = 253'402'300'800;
  if (seconds < start_of_year_0 || seconds >= start_of_year_10000) return nullptr;
  const std::chrono::sys_seconds moment{std::chrono::seconds(seconds)};
  const auto midnight = std::chrono::floor<std::chrono::days>(moment);
  const std::chrono::year_month_day date(midnight);
  const int64_t second = (moment - midnight).count();
  const int year = static_cast<int>(date.year());
  out = write_digits(out, static_cast<char>('0' + year / 1000), year % 1000, 3);
  out = write_digits(out, '-', static_cast<unsigned>(date.month()), 2);
  out = write_digits(out, '-', static_cast<unsigned>(date.day()), 2);
  out = write_digits(out, 'T', second / 3600, 2);
  out = write_digits(out, ':', second / 60 % 60, 2);
  out = write_digits(out, ':', second % 60, 2);
  if (nanos % 1'000 != 0) {
    out = write_digits(out, '.', nanos, 9);
  } else if (nanos % 1'000'000 != 0) {
    out = write_digits(out, '.', nanos / 1'000, 6);
  } else if (nanos != 0) {
    out = write_digits(out, '.', nanos / 1'000'000, 3);
  }
  *out++ = 'Z';
  return out;
}

}  // namespace distributary
