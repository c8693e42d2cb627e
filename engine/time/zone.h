// Time zones: as written in a time, where they are fixed offsets, and as an option, where IANA rules apply too.
#pragma once

#include <cctz/time_zone.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace distributary {

// Takes a zone such as `+09:00`, `GMT-3`, `PDT` or `Eastern Standard Time`, and gives its seconds east of UTC.
[[nodiscard]] std::optional<int64_t> take_offset(std::string_view& text);

class Zone {
 public:
  Zone() = default;  // UTC.
  static std::optional<Zone> named(const std::string& name);

  // A time that the clocks skipped moves forward; one that they showed twice is the earlier.
  [[nodiscard]] int64_t to_utc(int64_t local_seconds) const {
    return rules_ ? by_rules(*rules_, local_seconds) : local_seconds - offset_;
  }

 private:
  static int64_t by_rules(const cctz::time_zone& rules, int64_t local_seconds);

  int64_t offset_ = 0;
  std::optional<cctz::time_zone> rules_;
};

}  // namespace distributary
