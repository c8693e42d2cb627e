#include "stages/flatten/flat_names.h"

#include <algorithm>
#include <vector>

#include "engine/base/unicode.h"

namespace distributary {
namespace {

bool is_word_character(char32_t letter) {
  return is_letter(letter) || is_decimal_digit(letter) || is_combining_mark(letter);
}

// Meltano's abbreviation: the initials, or failing that the first three characters.
std::string abbreviate(const std::string& name) {
  const std::u32string letters = to_code_points(name);
  std::u32string kept;
  for (size_t at = 0; at < letters.size(); ++at) {
    const bool after_underscore = at != 0 && letters[at] == U'_' && at + 1 < letters.size();
    if (after_underscore) ++at;
    const char32_t letter = at == 0 || after_underscore ? to_upper(letters[at]) : letters[at];
    if (letter < U'a' || letter > U'z') kept += letter;
  }
  return to_lower(to_utf8(kept.size() > 1 ? kept : letters.substr(0, 3)));
}

}  // namespace

std::string FlatNames::of(const Path& path) const {
  std::vector<std::string> parts;
  size_t length = code_points_in(separator) * (path.size() - 1);
  for (const std::string& name : path) {
    parts.push_back(style == NameStyle::keep ? name : style == NameStyle::snake ? snake_case(name) : jitsu_case(name));
    length += code_points_in(parts.back());
  }
  std::string joined;
  for (std::string& part : parts) {
    if (length >= max_length) {
      length -= code_points_in(part);
      part = abbreviate(part);
      length += code_points_in(part);
    }
    joined.append(&part == parts.data() ? "" : separator).append(part);
  }
  return joined;
}

std::string snake_case(std::string_view name) {
  const std::u32string letters = to_code_points(to_nfc(name));
  if (std::ranges::none_of(letters, is_word_character)) return std::string(name);
  std::u32string snake;
  bool after_gap = false;
  for (size_t at = 0; at < letters.size(); ++at) {
    const char32_t letter = letters[at];
    const bool gap = !is_word_character(letter) && letter != U'_' && letter != U'$';
    const bool starts_word = at != 0 && is_upper(letter) && is_word_character(letters[at - 1]) &&
                             (!is_upper(letters[at - 1]) || (at + 1 < letters.size() && is_lower(letters[at + 1])));
    if (starts_word || (gap && !after_gap)) snake += U'_';
    if (!gap) snake += to_lower(letter);
    after_gap = gap;
  }
  return to_utf8(snake);
}

std::string jitsu_case(std::string_view name) {
  std::string snake;
  for (size_t at = 0; at < name.size(); ++at) {
    const char lower = to_ascii_lower(name[at]);
    if (lower != name[at] && at != 0 && is_ascii_letter(name[at - 1])) snake += '_';
    snake += lower == ' ' ? '_' : lower;
  }
  return snake;
}

}  // namespace distributary
