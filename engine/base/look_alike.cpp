#include "engine/base/look_alike.h"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <stdexcept>

#include "engine/base/unicode.h"

namespace distributary {
namespace {

std::string normalised(std::string_view text, const icu::Normalizer2* (*form)(UErrorCode&)) {
  std::string normal;
  icu::StringByteSink<std::string> sink(&normal);
  UErrorCode status = U_ZERO_ERROR;
  if (const icu::Normalizer2* normaliser = form(status)) normaliser->normalizeUTF8(0, text, sink, nullptr, status);
  if (U_FAILURE(status) != 0) throw std::runtime_error(u_errorName(status));
  return normal;
}

bool separates_words(char32_t letter) {
  return std::u32string_view(U"./:").find(letter) != std::u32string_view::npos ||
         (U_GET_GC_MASK(static_cast<UChar32>(letter)) & (U_GC_PC_MASK | U_GC_PD_MASK | U_GC_ZS_MASK)) != 0;
}

std::u32string without_accents(const std::string& key) {
  std::u32string letters = to_code_points(is_ascii(key) ? key : normalised(key, icu::Normalizer2::getNFDInstance));
  std::erase_if(letters, is_combining_mark);
  return letters;
}

std::u32string numbers_in(const std::u32string& name) {
  std::u32string numbers;
  for (size_t at = 0; at < name.size(); ++at) {
    if (is_decimal_digit(name[at])) numbers.append(1, name[at]).append(is_decimal_digit(name[at + 1]) ? U"" : U" ");
  }
  return numbers;
}

}  // namespace

std::string spelling_key(std::string_view name) {
  std::u32string letters =
      to_code_points(is_ascii(name) ? to_lower(name) : normalised(name, icu::Normalizer2::getNFKCCasefoldInstance));
  letters.erase(letters.find_last_not_of(U' ') + 1).erase(0, letters.find_first_not_of(U' '));
  std::u32string key;
  for (auto word = letters.begin(); word != letters.end();) {
    const auto gap = std::find_if(word, letters.end(), separates_words);
    const auto next = std::find_if_not(gap, letters.end(), separates_words);
    const bool parts_words = gap != letters.begin() && next != letters.end();
    key.append(word, parts_words ? gap : next);
    if (parts_words && is_decimal_digit(gap[-1]) && is_decimal_digit(*next)) key += U'_';
    word = next;
  }
  return to_utf8(key);
}

bool is_same_name(std::string_view left, std::string_view right) {
  return left == right || spelling_key(left) == spelling_key(right);
}

bool is_one_slip_away(std::string_view left, std::string_view right) {
  const std::string left_key = spelling_key(left);
  const std::string right_key = spelling_key(right);
  if (left_key == right_key) return false;
  std::u32string longer = without_accents(left_key);
  std::u32string shorter = without_accents(right_key);
  if (numbers_in(longer) != numbers_in(shorter)) return false;
  if (longer.size() < shorter.size()) longer.swap(shorter);
  const auto letters = std::ranges::count_if(longer, is_letter);

  std::u32string_view ours = longer;
  std::u32string_view theirs = shorter;
  for (; !theirs.empty() && ours.front() == theirs.front(); theirs.remove_prefix(1)) ours.remove_prefix(1);
  for (; !theirs.empty() && ours.back() == theirs.back(); theirs.remove_suffix(1)) ours.remove_suffix(1);

  // Many words of four letters differ in one of them, but hardly any in only their order or accents.
  const bool is_swap = ours.size() == 2 && theirs.size() == 2 && ours[0] == theirs[1] && ours[1] == theirs[0];
  if (is_swap || ours.empty()) return letters >= 4;
  return ours.size() == 1 && letters >= 5;
}

}  // namespace distributary
