#include "stages/archive/file_order.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <string>

#include "stages/archive/name_shapes.h"

namespace distributary {
namespace {

bool is_letter_or_digit(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0; }

// Of the UUID or ULID at the start, or zero. Their digits are no numbers, and they may sort by time as they are.
size_t identifier_length(std::string_view text) {
  if (starts_with_uuid(text)) return uuid_shape.size();
  constexpr size_t ulid_length = 26;
  const bool is_ulid = text.starts_with('0') && text.find_first_not_of(decimal_digits) < ulid_length &&
                       std::min(text.find_first_not_of("0123456789ABCDEFGHJKMNPQRSTVWXYZ"), text.size()) == ulid_length;
  return is_ulid ? ulid_length : 0;
}

// A number keeps a digit's place among the other bytes. Its length comes before its digits.
void append_number(std::string_view digits, std::string& key) {
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
  constexpr size_t most_in_a_byte = 255;
  key += '0';
  key.append(digits.size() / most_in_a_byte, static_cast<char>(most_in_a_byte));
  key += static_cast<char>(digits.size() % most_in_a_byte);
  key += digits;
}

void append_path(std::string_view path, std::string& key) {
  for (size_t at = 0; at < path.size();) {
    const std::string_view rest = path.substr(at);
    size_t length = at == 0 || !is_letter_or_digit(path[at - 1]) ? identifier_length(rest) : 0;
    if (length == 0 && rest[0] >= '0' && rest[0] <= '9') {
      length = std::min(rest.find_first_not_of(decimal_digits), rest.size());
      append_number(rest.substr(0, length), key);
    } else {
      length = std::max(length, size_t{1});
      key += rest.substr(0, length);
    }
    at += length;
  }
  key += '\0';
}

// Comparing keys, and not pairs of names, makes the order total whatever the names are.
std::string sort_key(std::string_view path, const std::optional<Rotation>& rotation) {
  enum Generation : char { counted, dated, live };
  std::string key;
  append_path(rotation ? std::string_view(rotation->live_path) : path, key);
  key += static_cast<char>(!rotation ? live : rotation->count ? counted : dated);
  if (rotation && rotation->count) append_number(std::to_string(UINT32_MAX - *rotation->count), key);
  if (rotation) append_path(path, key);
  return key += path;  // `01` and `1` have the same value.
}

}  // namespace

std::vector<size_t> reading_order(const std::vector<std::string_view>& paths, const HasFile& has_file) {
  const std::vector<std::optional<Rotation>> rotations = find_rotations(paths, has_file);
  std::vector<std::string> keys;
  keys.reserve(paths.size());
  for (size_t index = 0; index < paths.size(); ++index) keys.push_back(sort_key(paths[index], rotations[index]));
  std::vector<size_t> order(paths.size());
  std::iota(order.begin(), order.end(), size_t{0});
  std::ranges::sort(order, [&](size_t left, size_t right) { return keys[left] < keys[right]; });
  return order;
}

}  // namespace distributary
