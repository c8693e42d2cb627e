#include "engine/table/history/table_mark.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace distributary {

std::string TableMark::name() const { return fmt::format("{:016x}/{}", history, missing.text()); }

TableMark TableMark::parse(std::string_view text) {
  if (text.empty()) return {};
  const size_t at_sign = std::min(text.find('@'), text.size() - 1);
  const size_t slash = std::min(text.find('/'), at_sign);
  TableMark mark{.missing = NumberSet::parse(text.substr(slash + 1, at_sign - slash - 1)).value_or(NumberSet())};
  uint64_t number = 0;
  std::from_chars(text.data(), text.data() + slash, mark.history, 16);
  std::from_chars(text.data() + at_sign + 1, text.data() + text.size(), number);
  mark.count = static_cast<uint32_t>(number >> 16);
  mark.check = static_cast<uint16_t>(number);
  return mark.text() == text ? mark : TableMark{.history = UINT64_MAX};
}

}  // namespace distributary
