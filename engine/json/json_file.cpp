#include "engine/json/json_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "distributary/error.h"
#include "engine/base/unicode.h"
#include "engine/io/file.h"

namespace distributary {

Json read_json_file(const std::string& path, std::string_view what) {
  constexpr size_t largest_file = size_t{1} << 30;
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::string text = read_settings_text(path, largest_file);
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  if (!is_utf8(text)) throw Error::configuration({fmt::format("{} is not UTF-8 text", what), "save it as UTF-8", path});

  if (text.empty())
    throw Error::configuration({fmt::format("{} is empty", what), "check the path, and what wrote the file", path});

  Json::Fault fault;
  if (std::optional<Json> json = Json::parse(text, fault)) return std::move(*json);
  const std::string_view before = std::string_view(text).substr(0, fault.offset);
  const size_t column = code_points_in(before.substr(before.rfind('\n') + 1)) + 1;
  throw Error::configuration({fmt::format("{} is not valid JSON: expected {}", what, fault.expected),
                              "correct it; after a deletion, look for a comma or a bracket too many or too few",
                              fmt::format("{}:{}:{}", path, std::ranges::count(before, '\n') + 1, column)});
}

}  // namespace distributary
