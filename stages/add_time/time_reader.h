// Reads times as a `from_column` or `from_value` block says: numbers in a unit, and text by a format.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/options.h"
#include "engine/time/instant.h"
#include "engine/time/iso8601.h"
#include "stages/add_time/time_format.h"

namespace distributary {

class TimeReader {
 public:
  explicit TimeReader(Options& block);

  // `number` is JSON. What is finer than a nanosecond is rounded down.
  [[nodiscard]] std::optional<Instant> from_number(std::string_view number) const;
  [[nodiscard]] std::optional<Instant> from_text(std::string_view text, LastDate& last) const {
    std::optional<Instant> instant = format_.empty() ? parse_iso8601(text, defaults_.zone, last) : std::nullopt;
    if (!instant) instant = by_formats(text);
    return instant;
  }

  // Whether the user gave a format of digits alone, such as `%Y%m%d`, and no unit.
  [[nodiscard]] bool formats_numbers() const { return formats_numbers_; }
  // Whether the user gave another format, which says nothing of numbers, and no unit.
  [[nodiscard]] bool expects_text() const { return !format_.empty() && !has_unit_ && !formats_numbers_; }
  // Completes "... does not match".
  [[nodiscard]] std::string expectation() const;
  [[nodiscard]] const std::string& unit_name() const;

 private:
  [[nodiscard]] std::optional<Instant> by_formats(std::string_view text) const;

  TimeUnit unit_;
  bool has_unit_;
  bool formats_numbers_ = false;
  std::optional<TimeUnit> epoch_format_;  // Set if the format is `%s` or `%Q`.
  TimeDefaults defaults_;
  std::string format_;  // Empty if the user gave none.
  std::vector<TimeFormat> formats_;
};

[[nodiscard]] TimeUnit read_unit(Options& block);
[[nodiscard]] const std::string& name_of(TimeUnit unit);

}  // namespace distributary
