#include "engine/base/names.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "engine/base/hash.h"
#include "engine/base/unicode.h"

namespace distributary {
namespace {

// How much of `pattern` its first item takes, or zero if that item does not match `letter`.
size_t match_item(std::u32string_view pattern, char32_t letter) {
  if (pattern[0] == U'?') return 1;
  const size_t first = pattern.starts_with(U"[!") ? 2 : 1;
  const size_t close = pattern[0] == U'[' ? pattern.find(U']', first + 1) : std::u32string_view::npos;
  if (close == std::u32string_view::npos) return pattern[0] == letter ? 1 : 0;
  bool listed = false;
  for (size_t at = first; at < close; ++at) {
    const char32_t low = pattern[at];
    if (at + 2 < close && pattern[at + 1] == U'-') at += 2;
    listed = listed || (low <= letter && letter <= pattern[at]);
  }
  return listed == (first == 1) ? close + 1 : 0;
}

// Edits that turn `from` into `to`; swapping two neighbours is one edit.
size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> older(to.size() + 1);
  std::vector<size_t> old(to.size() + 1);
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (size_t i = 1; i <= from.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= to.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
        row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

bool matches_glob(std::string_view pattern, std::string_view name) {
  if (pattern == name) return true;
  if (!has_wildcard(pattern)) return !is_ascii(pattern) && to_nfc(pattern) == to_nfc(name);
  const std::u32string items = to_code_points(to_nfc(pattern));
  const std::u32string letters = to_code_points(to_nfc(name));
  size_t item = 0;
  size_t after_star = 0;
  size_t star_reach = 0;
  for (size_t letter = 0; letter < letters.size();) {
    if (item < items.size() && items[item] == U'*') {
      after_star = ++item;
      star_reach = letter;
    } else if (const size_t taken =
                   item < items.size() ? match_item(std::u32string_view(items).substr(item), letters[letter]) : 0) {
      item += taken;
      ++letter;
    } else if (after_star != 0) {
      item = after_star;
      letter = ++star_reach;
    } else {
      return false;
    }
  }
  return items.find_first_not_of(U'*', item) == std::u32string::npos;
}

bool has_wildcard(std::string_view pattern) { return pattern.find_first_of("*?[") != std::string_view::npos; }

std::optional<std::string> near_match(std::string_view word, const std::vector<std::string>& candidates) {
  const std::string lower = to_lower(word);
  std::optional<std::string> best;
  size_t best_distance = std::min<size_t>(word.size(), word.size() <= 4 ? 2 : 3);
  for (const std::string& candidate : candidates) {
    if (candidate == word || candidate.size() > word.size() + best_distance) continue;
    if (const size_t distance = edit_distance(lower, to_lower(candidate)); distance < best_distance) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best;
}

std::string suggest(std::string_view word, const std::vector<std::string>& candidates) {
  const auto looks_the_same = [&](const std::string& name) { return name != word && to_nfc(name) == to_nfc(word); };
  if (const auto twin = std::ranges::find_if(candidates, looks_the_same); twin != candidates.end())
    return fmt::format("copy this spelling, whose accents Unicode encodes in another way: \"{}\"", *twin);
  if (const auto match = near_match(word, candidates)) return fmt::format("did you mean \"{}\"?", *match);
  if (candidates.empty()) return "check the spelling";
  constexpr size_t most_listed = 16;
  std::vector<std::string> listed = candidates;
  std::ranges::stable_partition(listed, [&](const std::string& name) { return name.find(word) != std::string::npos; });
  std::string remedy = "use one of: " + listed[0];
  for (size_t i = 1; i < std::min(listed.size(), most_listed); ++i) remedy += ", " + listed[i];
  return listed.size() > most_listed ? remedy + ", ..." : remedy;
}

std::string hash_suffix(std::string_view text) { return fmt::format("_{:08x}", hash_of(text) >> 32); }

std::string random_name() {
  thread_local std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

std::string shorten_to(size_t max_bytes, std::string_view name) {
  if (name.size() <= max_bytes) return std::string(name);
  const std::string suffix = hash_suffix(name);
  size_t cut = max_bytes - suffix.size();
  while ((static_cast<unsigned char>(name[cut]) & 0xC0) == 0x80) --cut;
  return std::string(name.substr(0, cut)) + suffix;
}

std::string table_name(std::string_view stream) {
  constexpr size_t longest_postgres_name = 63;
  std::u32string letters = to_code_points(to_lower(stream));
  // These would lead out of a folder, or are no text to a database.
  const auto is_unsafe = [](char32_t letter) {
    return letter < U' ' || letter == U'/' || letter == U'\\' || (letter >= 0xD800 && letter <= 0xDFFF);
  };
  const bool is_hidden = letters.empty() || letters[0] == U'.';
  const bool is_safe = !is_hidden && letters != U"_delta_log" && std::ranges::none_of(letters, is_unsafe);
  std::ranges::replace_if(letters, [&](char32_t letter) { return letter == U'-' || is_unsafe(letter); }, U'_');
  if (letters.starts_with(U'.')) letters[0] = U'_';
  return shorten_to(longest_postgres_name, to_utf8(letters) + (is_safe ? "" : hash_suffix(stream)));
}

}  // namespace distributary
