#include "engine/table/history/places.h"

#include <algorithm>
#include <array>

#include "engine/base/unicode.h"

namespace distributary {
namespace {

constexpr std::array<std::string_view, 4> packed_endings{".gz", ".zst", ".zstd", ".gzip"};

bool is_digit_at(std::string_view name, size_t at) { return at < name.size() && name[at] >= '0' && name[at] <= '9'; }

// A time such as `-2025-03-04T10:00Z` goes whole, with the sign before it.
std::string without_numbers(std::string_view name) {
  constexpr std::string_view signs = "._-:+ ";
  std::string rest;
  for (size_t at = 0; at < name.size(); ++at) {
    const bool follows_digit = at > 0 && is_digit_at(name, at - 1);
    const bool leads_number = is_digit_at(name, at + 1) && signs.find(name[at]) != std::string_view::npos;
    const bool is_in_time = follows_digit && (name[at] == 'Z' || (name[at] == 'T' && is_digit_at(name, at + 1)));
    const bool ends_first_number = follows_digit && rest.empty() && signs.find(name[at]) != std::string_view::npos;
    if (!is_digit_at(name, at) && !leads_number && !is_in_time && !ends_first_number) rest += name[at];
  }
  return rest;
}

}  // namespace

std::string_view place_of(std::string_view path) {
  for (const std::string_view ending : packed_endings) {
    if (path.ends_with(ending)) return path.substr(0, path.size() - ending.size());
  }
  return path;
}

std::vector<std::string> paths_of_place(const std::string& path) {
  std::vector<std::string> paths{path};
  const std::string place(place_of(path));
  if (place != path) paths.push_back(place);
  for (const std::string_view ending : packed_endings) {
    if (!path.ends_with(ending)) paths.push_back(place + std::string(ending));
  }
  return paths;
}

std::string_view file_name_of(std::string_view path) { return place_of(path.substr(path.rfind('/') + 1)); }

bool is_rotated_from(std::string_view path, std::string_view earlier) {
  const std::string_view name = file_name_of(path);
  const std::string_view earlier_name = file_name_of(earlier);
  const std::string bare = without_numbers(name);
  return name != earlier_name && name != bare && bare == without_numbers(earlier_name);
}

bool extends_name_of(std::string_view path, std::string_view earlier) {
  const std::string_view name = file_name_of(path);
  const size_t size = file_name_of(earlier).size();
  return name.starts_with(file_name_of(earlier)) && name.find_first_of("._-", size) == size;
}

bool is_dated_after(std::string_view path, std::string_view earlier) {
  path = place_of(path);
  earlier = place_of(earlier);
  if (path.size() != earlier.size() || path <= earlier || without_numbers(path) != without_numbers(earlier))
    return false;
  const auto differs_at = static_cast<size_t>(std::ranges::mismatch(path, earlier).in1 - path.begin());
  constexpr std::string_view date_letters = "0123456789-_/";
  const size_t start = path.find_last_not_of(date_letters, differs_at) + 1;
  const std::string_view date = path.substr(start, path.find_first_not_of(date_letters, differs_at) - start);
  constexpr ptrdiff_t digits_of_a_date = 8;
  return std::ranges::count_if(date, is_ascii_digit) >= digits_of_a_date;
}

std::string folder_columns_of(std::string_view path) {
  std::string columns;
  for (size_t end = 0; (end = path.find('/')) != std::string_view::npos; path.remove_prefix(end + 1)) {
    if (const size_t sign = path.find('='); sign > 0 && sign < end) columns += path.substr(0, end + 1);
  }
  return columns;
}

}  // namespace distributary
