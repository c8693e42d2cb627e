#include "engine/table/mark.h"

#include <optional>

#include "engine/base/time_text.h"

namespace distributary {

std::string Mark::gaps_as_text() const {
  std::string text;
  for (const uint64_t gap : gaps) text += (text.empty() ? "" : ",") + std::to_string(gap);
  return text;
}

void Mark::read_gaps(std::string_view text) {
  for (; const std::optional<int64_t> gap = take_number(text, any_length); take(text, ','))
    gaps.push_back(static_cast<uint64_t>(*gap));
}

}  // namespace distributary
