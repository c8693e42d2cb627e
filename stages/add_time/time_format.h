// Ruby's strptime, which glibc's cannot stand in for: it lacks %L, %N, %Q, zone names and more, and follows the locale.
// Unlike Ruby, this refuses left-over text and days that do not exist.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/time/instant.h"
#include "engine/time/zone.h"

namespace distributary {

// What a time's text may leave out.
struct TimeDefaults {
  Zone zone;
  Date date;
};

class TimeFormat {
 public:
  // Throws an Error, without a place, for a format that could never match.
  explicit TimeFormat(std::string_view format);

  [[nodiscard]] std::optional<Instant> parse(std::string_view text, const TimeDefaults& defaults) const;

 private:
  struct Item {
    char directive;  // Zero for a literal, and a space for any run of whitespace.
    char literal = 0;
    bool number_follows = false;
  };
  struct Fields;

  void compile(std::string_view format);
  void add_directive(std::string_view& format);
  static bool take_item(const Item& item, std::string_view& text, Fields& fields);

  std::vector<Item> items_;
};

}  // namespace distributary
