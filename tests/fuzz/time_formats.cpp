// The input is a format on its first line, and a time on each of the others.
#include <array>

#include "distributary/error.h"
#include "engine/time/iso8601.h"
#include "stages/add_time/time_format.h"
#include "tests/fuzz/targets.h"

namespace distributary::fuzz {
namespace {

void check_instant(const std::optional<Instant>& instant) {
  if (!instant) return;
  require(instant->nanos >= 0 && instant->nanos < nanos_per_second, "nanoseconds are less than a second");
  if (const std::optional<int64_t> count = instant->to_epoch(TimeUnit::nano))
    require(Instant::from_epoch(*count, TimeUnit::nano) == instant, "a time is read back from its count");
  std::array<char, Instant::max_rfc3339_size> text{};
  if (const char* end = instant->write_rfc3339(text.data()))
    require(parse_iso8601({text.data(), end}, Zone()) == instant, "a time is read back from its text");
}

}  // namespace

void time_formats(std::string_view bytes) {
  static const TimeDefaults defaults{Zone::named("America/New_York").value_or(Zone()), {}};
  std::optional<TimeFormat> format;
  try {
    format.emplace(take_part(bytes));
  } catch (const Error& error) {
    require(error.blame() == Error::Blame::configuration, "a bad format is a mistake in the settings");
  }
  for (LastDate last; !bytes.empty();) {
    // A copy of the exact size, so that reading past its end shows.
    const std::string_view line = take_part(bytes);
    const std::vector<char> copy(line.begin(), line.end());
    const std::string_view text(copy.begin(), copy.end());
    if (format) check_instant(format->parse(text, defaults));
    const std::optional<Instant> iso = parse_iso8601(text, defaults.zone, last);
    check_instant(iso);
    require(iso == parse_iso8601(text, defaults.zone), "the date before changes nothing");
    require(iso || time_spelling(text, last) == TimeSpelling::none, "what is inferred to be a time can be read");
    std::ignore = parse_iso_date(text);
  }
}

}  // namespace distributary::fuzz
