#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/time/instant.h"
#include "engine/time/zone.h"

namespace distributary {

// The last date that was read. Neighbouring records mostly share it, and then the calendar need not be consulted.
struct LastDate {
  std::array<char, 10> text{};
  std::optional<int64_t> days;
};

// `YYYY-MM-DD`, `T` or a space, and `HH:MM`; then optional seconds, fraction and zone.
[[nodiscard]] std::optional<Instant> parse_iso8601(std::string_view text, const Zone& default_zone, LastDate& last);

inline std::optional<Instant> parse_iso8601(std::string_view text, const Zone& default_zone) {
  LastDate none;
  return parse_iso8601(text, default_zone, none);
}

// How strictly a text spells a point in time.
enum class TimeSpelling : uint8_t {
  none,
  loose,    // As databases print them: also with a space for `T`, and with `+HH`, `+HHMM`, `UTC` or no zone.
  rfc3339,  // `YYYY-MM-DDTHH:MM:SS` and an optional fraction, then `Z` or `+HH:MM`.
};

// Whether a text is so plainly a time that a column's type may be inferred from it.
[[nodiscard]] TimeSpelling time_spelling(std::string_view text, LastDate& last);

// For a text that parse_iso8601 reads: whether it has a leap second, or a zone's name that may mean another offset.
[[nodiscard]] bool is_guessed_time(std::string_view text);

// `YYYY-MM-DD` and nothing else, as days since 1970.
[[nodiscard]] std::optional<int64_t> parse_iso_date(std::string_view text);

}  // namespace distributary
