// The methods of str that change case or classify characters, by Unicode's full rules.
#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/stringoptions.h>
#include <unicode/uchar.h>

#include <algorithm>

#include "stages/map/python/builtins.h"
#include "stages/map/python/text.h"

namespace distributary::python {
namespace {

enum class Case : uint8_t { lower, upper, fold, title };

void add_in_case(std::string& out, std::string_view text, Case wanted) {
  if (is_ascii(text)) {
    const size_t start = out.size();
    out += text;
    const auto convert = [&](auto letter_case) {
      std::transform(out.begin() + static_cast<ptrdiff_t>(start), out.end(),
                     out.begin() + static_cast<ptrdiff_t>(start), letter_case);
    };
    return wanted == Case::lower || wanted == Case::fold ? convert([](char byte) { return to_ascii_lower(byte); })
                                                         : convert([](char byte) { return to_ascii_upper(byte); });
  }
  icu::StringByteSink<std::string> sink(&out);
  UErrorCode status = U_ZERO_ERROR;
  switch (wanted) {
    case Case::lower:
      icu::CaseMap::utf8ToLower("", 0, text, sink, nullptr, status);
      break;
    case Case::upper:
      icu::CaseMap::utf8ToUpper("", 0, text, sink, nullptr, status);
      break;
    case Case::fold:
      icu::CaseMap::utf8Fold(0, text, sink, nullptr, status);
      break;
    case Case::title:
      icu::CaseMap::utf8ToTitle("", U_TITLECASE_WHOLE_STRING | U_TITLECASE_NO_BREAK_ADJUSTMENT, nullptr, text, sink,
                                nullptr, status);
  }
  if (U_FAILURE(status) != 0) throw std::runtime_error(u_errorName(status));
}

template <UProperty property>
bool has(char32_t letter) {
  return u_hasBinaryProperty(static_cast<UChar32>(letter), property) != 0;
}

bool is_cased(char32_t letter) {
  return letter < 0x80 ? is_ascii_letter(static_cast<char>(letter)) : has<UCHAR_CASED>(letter);
}

// 0 for none, 1 for a decimal digit, 2 for another digit such as ², 3 for another numeral such as ½.
int numeric_type(char32_t letter) {
  if (letter < 0x80) return is_ascii_digit(static_cast<char>(letter)) ? 1 : 0;
  return u_getIntPropertyValue(static_cast<UChar32>(letter), UCHAR_NUMERIC_TYPE);
}

void add_capitalized(std::string& out, std::string_view text) {
  if (!is_ascii(text)) return add_in_case(out, text, Case::title);
  add_in_case(out, text.substr(0, 1), Case::upper);
  if (!text.empty()) add_in_case(out, text.substr(1), Case::lower);
}

template <Case wanted>
Value in_case(Runtime& runtime, Args args) {
  std::string text;
  wanted == Case::title ? add_capitalized(text, args[0].text()) : add_in_case(text, args[0].text(), wanted);
  return runtime.heap->text(text);
}

Value title(Runtime& runtime, Args args) {
  std::string text;
  for (std::string_view rest = args[0].text(); !rest.empty();) {
    // A run of cased letters, or else one other character.
    size_t size = 0;
    for (std::string_view after = rest; !after.empty() && is_cased(take_letter(after));)
      size = rest.size() - after.size();
    if (size == 0) size = first_letter(rest).size();
    add_capitalized(text, rest.substr(0, size));
    rest.remove_prefix(size);
  }
  return runtime.heap->text(text);
}

Value swapcase(Runtime& runtime, Args args) {
  std::string text;
  bool after_cased = false;
  for (std::string_view rest = args[0].text(); !rest.empty();) {
    const std::string_view bytes = first_letter(rest);
    const char32_t letter = take_letter(rest);
    if (std::string_view next = rest; letter == U'Σ' && after_cased && (next.empty() || !is_cased(take_letter(next)))) {
      text += "ς";
    } else if (has<UCHAR_UPPERCASE>(letter) || has<UCHAR_LOWERCASE>(letter)) {
      add_in_case(text, bytes, has<UCHAR_UPPERCASE>(letter) ? Case::lower : Case::upper);
    } else {
      text += bytes;
    }
    after_cased = is_cased(letter);
  }
  return runtime.heap->text(text);
}

template <class Test>
bool all_letters(std::string_view text, const Test& test) {
  while (!text.empty()) {
    if (!test(take_letter(text))) return false;
  }
  return true;
}

template <bool (*test)(char32_t)>
Value is_made_of(Runtime& /*runtime*/, Args args) {
  return boolean(!args[0].text().empty() && all_letters(args[0].text(), test));
}

template <int widest>
bool is_numeral(char32_t letter) {
  return numeric_type(letter) != 0 && numeric_type(letter) <= widest;
}

bool is_alphanumeric(char32_t letter) { return is_letter(letter) || numeric_type(letter) != 0; }

// Whether there is a cased letter, and `fits(letter, after_cased)` holds for each.
template <class Fits>
Value cased_letters_fit(std::string_view text, const Fits& fits) {
  bool any = false;
  bool after_cased = false;
  const bool all = all_letters(text, [&](char32_t letter) {
    const bool follows_cased = std::exchange(after_cased, is_cased(letter));
    any = any || after_cased;
    return !after_cased || fits(letter, follows_cased);
  });
  return boolean(any && all);
}

template <UProperty wanted>
Value is_in_case(Runtime& /*runtime*/, Args args) {
  return cased_letters_fit(args[0].text(), [](char32_t letter, bool) { return has<wanted>(letter); });
}

Value istitle(Runtime& /*runtime*/, Args args) {
  return cased_letters_fit(
      args[0].text(), [](char32_t letter, bool after_cased) { return has<UCHAR_LOWERCASE>(letter) == after_cased; });
}

Value isidentifier(Runtime& /*runtime*/, Args args) {
  std::string_view rest = args[0].text();
  const char32_t first = rest.empty() ? U'0' : take_letter(rest);
  return boolean((first == U'_' || has<UCHAR_XID_START>(first)) && all_letters(rest, has<UCHAR_XID_CONTINUE>));
}

}  // namespace

void add_text_case_methods(Builtins& builtins) {
  builtins.add_methods(
      {Type::text},
      {
          {"lower", "", Type::text, in_case<Case::lower>},
          {"upper", "", Type::text, in_case<Case::upper>},
          {"casefold", "", Type::text, in_case<Case::fold>},
          {"capitalize", "", Type::text, in_case<Case::title>},
          {"title", "", Type::text, title},
          {"swapcase", "", Type::text, swapcase},
          {"isalpha", "", Type::boolean, is_made_of<is_letter>},
          {"isalnum", "", Type::boolean, is_made_of<is_alphanumeric>},
          {"isdecimal", "", Type::boolean, is_made_of<is_numeral<1>>},
          {"isdigit", "", Type::boolean, is_made_of<is_numeral<2>>},
          {"isnumeric", "", Type::boolean, is_made_of<is_numeral<3>>},
          {"isspace", "", Type::boolean, is_made_of<is_space>},
          {"isascii", "", Type::boolean, [](Runtime&, Args args) { return boolean(is_ascii(args[0].text())); }},
          {"isprintable", "", Type::boolean,
           [](Runtime&, Args args) { return boolean(all_letters(args[0].text(), is_printable)); }},
          {"islower", "", Type::boolean, is_in_case<UCHAR_LOWERCASE>},
          {"isupper", "", Type::boolean, is_in_case<UCHAR_UPPERCASE>},
          {"istitle", "", Type::boolean, istitle},
          {"isidentifier", "", Type::boolean, isidentifier},
      });
}

}  // namespace distributary::python
