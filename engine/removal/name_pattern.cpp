#include "engine/removal/name_pattern.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

#include "engine/base/look_alike.h"
#include "engine/base/names.h"
#include "engine/base/unicode.h"
#include "engine/json/moved_fields.h"

namespace distributary {
namespace {

constexpr size_t npos = std::string::npos;

std::string key_of_parts(std::span<const std::string> parts) {
  std::string joined;
  for (const std::string& part : parts) joined.append(&part == parts.data() ? "" : "_").append(part);
  return spelling_key(joined);
}

// A separator at either end of the first name belongs to it, as in `_id`.
Path unflattened(Path path, const std::string& separator) {
  if (separator.empty()) return path;
  for (size_t part = 0;; ++part) {
    const size_t at = path[part].find(separator, std::max<size_t>(1, path[part].find_first_not_of(separator)));
    const size_t rest = separator == "_" ? path[part].find_first_not_of('_', at) : at + separator.size();
    if (at == npos || rest >= path[part].size()) return path;
    path.insert(path.begin() + static_cast<ptrdiff_t>(part) + 1, path[part].substr(rest));
    path[part].resize(at);
  }
}

// Taps that flatten join names with one of these two.
Path before_taps_flatten(const Path& path) {
  Path parts;
  for (const std::string& name : path) {
    for (const std::string& piece : unflattened({name}, ".")) {
      for (std::string& part : unflattened({piece}, "__")) parts.push_back(std::move(part));
    }
  }
  return parts;
}

bool joins_with_underscore(const FlatNamings& namings) {
  return std::ranges::count(namings.earlier, "_", &FlatNamings::Naming::separator) != 0;
}

// `car[d]` is `card`.
std::string without_single_choices(std::string glob) {
  for (size_t open = glob.find('['); open != npos; open = glob.find('[', open + 1)) {
    const size_t close = glob.find(']', open + 2);
    if (close == npos) break;
    const std::string choices = glob.substr(open + 1, close - open - 1);
    if (code_points_in(choices) == 1 && !has_wildcard(choices)) glob.replace(open, close - open + 1, choices);
  }
  return glob;
}

// The path as the user meant it: with the choices of one letter made, and a flat name taken apart.
Path as_meant(Path path, bool may_be_glob, const FlatNamings& namings) {
  if (may_be_glob) std::ranges::transform(path, path.begin(), without_single_choices);
  for (const auto* list : {&namings.earlier, &namings.later}) {
    for (const FlatNamings::Naming& naming : *list) {
      if (naming.separator != "_") path = unflattened(std::move(path), naming.separator);
    }
  }
  return path;
}

// In lower case, with `_` between words. Globs need the words, or `*ssn*` would find `class_name`.
std::string in_words(std::string_view name, bool is_glob = false) {
  const std::u32string letters = to_code_points(to_nfc(name));
  std::u32string words;
  bool in_brackets = false;
  for (size_t at = 0; at < letters.size(); ++at) {
    const char32_t letter = letters[at];
    const char32_t before = at == 0 ? U'_' : letters[at - 1];
    in_brackets = is_glob && (letter == U'[' || (in_brackets && before != U']'));
    const bool starts_word = is_upper(letter) && (is_lower(before) || is_decimal_digit(before) || before == U'*' ||
                                                  (is_upper(before) && is_lower(letters[at + 1])));
    if (starts_word && !in_brackets) words += U'_';
    words += in_brackets ? letter : letter == U'-' || letter == U' ' ? U'_' : to_lower(letter);
  }
  return to_utf8(words);
}

// For spelling keys. Most pairs are told apart by their lengths or their ends.
bool keys_slip(std::string_view left, std::string_view right) {
  if (left.empty() || right.empty()) return false;
  const bool is_far = left.size() > right.size() + 1 || right.size() > left.size() + 1 ||
                      (left.front() != right.front() && left.back() != right.back());
  return !(is_far && is_ascii(left) && is_ascii(right)) && is_one_slip_away(left, right);
}

// A short name stays short within a long path: `user.ip` is not like `user.id`.
bool paths_slip(const SpelledPath& left, const SpelledPath& right) {
  if (!keys_slip(left.flat_key, right.flat_key)) return false;
  if (left.parts.size() == right.parts.size())
    return left.keys.back() == right.keys.back() || keys_slip(left.keys.back(), right.keys.back());
  const bool left_is_deeper = left.parts.size() > right.parts.size();
  const SpelledPath& deeper = left_is_deeper ? left : right;
  const std::string_view flatter = left_is_deeper ? right.flat_key : left.flat_key;
  const std::string parents = key_of_parts(std::span(deeper.parts).first(deeper.parts.size() - 1));
  return !flatter.starts_with(parents) || keys_slip(deeper.keys.back(), flatter.substr(parents.size()));
}

}  // namespace

Path member_path(const Field& field) {
  Path path;
  for (const Field* step = &field; step->parent != nullptr; step = step->parent) {
    if (!is_element(*step)) path.emplace_back(step->name);
  }
  std::ranges::reverse(path);
  return path;
}

std::string nesting_key(const Path& path) {
  Path keys = before_taps_flatten(path);
  std::ranges::transform(keys, keys.begin(), spelling_key);
  return dotted(keys);
}

SpelledPath::SpelledPath(const Field& field, const FlatNamings& namings)
    : SpelledPath(member_path(field), namings, field.last_source != nullptr ? original_path(field) : Path()) {}

SpelledPath::SpelledPath(const Path& path, const FlatNamings& namings, const Path& origin)
    : text(dotted(path)), parts(path) {
  for (const FlatNamings::Naming& naming : namings.earlier) parts = unflattened(std::move(parts), naming.separator);
  for (const std::string& part : parts) keys.push_back(spelling_key(part));
  flat_key = parts.size() == 1 ? keys[0] : key_of_parts(parts);
  for (const FlatNamings::Naming& naming : namings.later) {
    if (std::string column = naming.column_of(path); !column.empty()) columns.push_back(std::move(column));
  }
  // With `_` for a separator, a name does not show whether `email_verified` came out of `email`.
  const Path& whole = joins_with_underscore(namings) ? origin : parts;
  for (size_t depth = 1; depth + path.size() <= whole.size(); ++depth)
    opened.emplace_back(Path(whole.begin(), whole.begin() + static_cast<ptrdiff_t>(depth)), FlatNamings());
  if (!namings.may_arrive_flat || path.empty()) return;
  const Path& arrived = !origin.empty() ? origin : joins_with_underscore(namings) ? path : parts;
  const Path nested = before_taps_flatten(arrived);
  if (nested.size() == arrived.size()) return;
  // Real parents are judged by themselves. The limit keeps a name that is full of dots cheap.
  constexpr size_t most_opened = 32;
  const size_t parents = path.size() == 1 ? 0 : nested.size() - before_taps_flatten({arrived.back()}).size();
  for (size_t depth = parents + 1; depth < std::min(nested.size(), parents + most_opened); ++depth)
    opened.emplace_back(Path(nested.begin(), nested.begin() + static_cast<ptrdiff_t>(depth)), FlatNamings());
  opened.emplace_back(nested, FlatNamings());
}

NamePattern::NamePattern(const Path& path, bool may_be_glob, const FlatNamings& namings)
    : written_(dotted(path)), name_(as_meant(path, may_be_glob, namings), {}) {
  if (!may_be_glob || !has_wildcard(name_.text)) {
    if (may_be_glob) written_ = without_single_choices(written_);
    lead_ = name_.flat_key;
    if (!namings.earlier.empty()) flat_column_ = namings.earlier.front().column_of(name_.parts);
    return;
  }
  const std::string& glob = name_.text;
  lead_ = spelling_key(glob.substr(0, glob.find_first_of("*?[")));
  globs_.push_back(in_words(glob, true));
  // The capital of `*Email` starts a word, which may be the first.
  if (globs_[0].starts_with("*_") && glob[1] != '_') globs_.push_back(globs_[0].substr(2));
  // An earlier flatten has left no sign of which `_` was a dot.
  if (joins_with_underscore(namings)) std::ranges::replace(globs_.emplace_back(globs_[0]), '.', '_');
}

Likeness NamePattern::compare(const SpelledPath& member) const {
  Likeness best = is_glob() ? compare_glob(member) : compare_name(member);
  for (const SpelledPath& object : member.opened)
    best = std::max(best, std::min(compare(object), Likeness::other_spelling));
  return best;
}

Likeness NamePattern::compare_name(const SpelledPath& member) const {
  if (member.text == written_) return Likeness::exact;
  // As flat names `user._id` and `user.id` cannot be told apart, but as paths they can.
  const auto joined = [](const SpelledPath& path) {
    return std::accumulate(path.keys.begin(), path.keys.end(), std::string());
  };
  const bool is_same =
      member.flat_key == name_.flat_key && (member.keys.size() != name_.keys.size() || joined(member) == joined(name_));
  if (is_same || std::ranges::count(member.columns, written_) != 0 ||
      (!flat_column_.empty() && member.text == flat_column_))
    return Likeness::other_spelling;
  return paths_slip(name_, member) || is_at_another_depth(member) ? Likeness::look_alike : Likeness::none;
}

bool NamePattern::is_at_another_depth(const SpelledPath& member) const {
  const size_t depth = member.parts.size();
  const std::string& leaf = name_.keys.back();
  if (depth != name_.parts.size() && (member.keys.back() == leaf || keys_slip(member.keys.back(), leaf))) return true;
  // A flat name may stand for the end of a longer path.
  if (!name_.flat_key.ends_with(member.keys.back())) return false;
  for (size_t count = 2; count < std::min(depth, name_.flat_key.size() + 1); ++count) {
    if (key_of_parts(std::span(member.parts).last(count)) == name_.flat_key) return true;
  }
  // And so may the member's name, for all of the path or its end.
  for (size_t count = 2; count <= name_.parts.size(); ++count) {
    if ((depth == 1 || count == name_.parts.size()) &&
        key_of_parts(std::span(name_.parts).last(count)) == member.keys.back())
      return true;
  }
  return false;
}

Likeness NamePattern::compare_glob(const SpelledPath& member) const {
  if (matches_glob(written_, member.text)) return Likeness::exact;
  // Lower-case letters would all pass for "not a capital".
  if (written_.find("[!") != npos) return Likeness::none;
  const std::string words = in_words(dotted(member.parts));
  const auto names_column = [&](const std::string& column) { return matches_in_words(in_words(column)); };
  if (matches_in_words(words) || matches_in_words(in_words(member.text)) ||
      std::ranges::any_of(member.columns, names_column))
    return Likeness::other_spelling;
  // `creditcard*` finds `credit_card_number`. With a separator before its star, it would find more than was meant.
  if (name_.text.find_first_of("*?[") == name_.text.size() - 1 && name_.text.ends_with('*') && !lead_.empty() &&
      is_ascii_letter(lead_.back()) && name_.parts.size() == member.parts.size() && member.flat_key.starts_with(lead_))
    return Likeness::other_spelling;
  const bool is_less_deep = globs_[0].starts_with("*.") && globs_[0] != "*.*" && matches_in_words('.' + words);
  return is_less_deep || is_mistyped_glob_for(words) ? Likeness::look_alike : Likeness::none;
}

bool NamePattern::matches_in_words(const std::string& words) const {
  return std::ranges::any_of(globs_, [&](const std::string& glob) { return matches_glob(glob, words); });
}

// Whether it would match if one of the member's words or names stood in place of the letters between its wildcards.
bool NamePattern::is_mistyped_glob_for(const std::string& words) const {
  constexpr const char* around = "*?._";
  const std::string& glob = globs_.back();
  const size_t start = glob.find_first_not_of(around);
  if (start == npos) return false;
  const std::string stem = glob.substr(start, glob.find_last_not_of(around) + 1 - start);
  if (has_wildcard(stem)) return false;
  const auto is_gap = [&](size_t at) { return at >= words.size() || words[at] == '.' || words[at] == '_'; };
  for (size_t from = 0; from < words.size(); ++from) {
    if (from != 0 && !is_gap(from - 1)) continue;
    for (size_t to = from + 1; to <= std::min(words.size(), from + 2 * stem.size()); ++to) {
      if (!is_gap(to) || to - from + 2 < stem.size() || !is_one_slip_away(words.substr(from, to - from), stem))
        continue;
      if (matches_in_words(words.substr(0, from) + stem + words.substr(to))) return true;
    }
  }
  return false;
}

bool NamePattern::leads_into(const SpelledPath& parent) const {
  return lead_.size() > parent.flat_key.size() && lead_.starts_with(parent.flat_key);
}

}  // namespace distributary
