#include "stages/map/expression/cursor.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "stages/map/python/text.h"
#include "stages/map/python/value.h"

namespace distributary::python {

bool is_keyword(std::string_view word) {
  constexpr std::array keywords{"False", "None",     "True",  "and",    "as",   "assert", "async",  "await",    "break",
                                "class", "continue", "def",   "del",    "elif", "else",   "except", "finally",  "for",
                                "from",  "global",   "if",    "import", "in",   "is",     "lambda", "nonlocal", "not",
                                "or",    "pass",     "raise", "return", "try",  "while",  "with",   "yield"};
  return std::ranges::find(keywords, word) != keywords.end();
}

void Cursor::skip_blanks() {
  while (!rest.empty()) {
    if (rest[0] == '#') {
      rest.remove_prefix(std::min(rest.find('\n'), rest.size()));
    } else if (rest.starts_with("\\\n")) {
      rest.remove_prefix(2);
    } else if (is_in(open_brackets == 0 ? " \t\f" : " \t\f\r\n", rest[0])) {
      rest.remove_prefix(1);
    } else {
      return;
    }
  }
}

bool Cursor::sees(std::string_view token) {
  if (is_ascii_letter(token[0])) return peek_word() == token;
  skip_blanks();
  if (!rest.starts_with(token)) return false;
  // It must not be the start of a longer operator.
  constexpr std::array longer{"**", "//", "<<", ">>", "<=", ">=", "==", "!="};
  return token.size() > 1 || std::ranges::find(longer, rest.substr(0, 2)) == longer.end();
}

bool Cursor::take(std::string_view token) {
  const bool there = sees(token);
  if (there) rest.remove_prefix(token.size());
  return there;
}

void Cursor::expect(std::string_view token) {
  if (take(token)) return;
  if (sees(":=")) fail("the operator := is not supported");
  if (sees("=")) fail("= assigns; compare with ==");
  if (sees("@")) fail("the operator @ is not supported");
  fail(fmt::format("expected {}", token));
}

std::string_view Cursor::peek_word() {
  skip_blanks();
  size_t size = 0;
  for (std::string_view after = rest; !after.empty(); size = rest.size() - after.size()) {
    const char32_t letter = take_letter(after);
    if (letter != U'_' && !is_letter(letter) && (size == 0 || !(is_decimal_digit(letter) || is_combining_mark(letter))))
      break;
  }
  return rest.substr(0, size);
}

std::string Cursor::take_name() {
  const std::string_view word = peek_word();
  if (word == "lambda") fail("lambda is not supported");
  if (word.empty()) fail(rest.empty() ? "the expression ends too soon" : "expected a name or a value");
  if (is_keyword(word)) fail(fmt::format("{0} is a keyword; a property of that name is record['{0}']", word));
  rest.remove_prefix(word.size());
  return to_nfc(word);
}

std::string_view Cursor::take_number() {
  const std::string_view start = rest;
  const auto skip = [this](std::string_view letters) {
    rest.remove_prefix(std::min(rest.find_first_not_of(letters), rest.size()));
  };
  if (rest.size() > 1 && rest[0] == '0' && is_in("xXoObB", rest[1])) {
    rest.remove_prefix(2);
    skip("0123456789abcdefABCDEF_");
  } else {
    skip("0123456789_");
    if (rest.starts_with('.')) rest.remove_prefix(1);
    skip("0123456789_");
    const size_t digit = rest.size() > 1 && is_in("+-", rest[1]) ? 2 : 1;
    if (rest.size() > digit && is_in("eE", rest[0]) && is_ascii_digit(rest[digit])) rest.remove_prefix(digit);
    skip("0123456789_");
  }
  if (rest.starts_with('j') || rest.starts_with('J')) fail("complex numbers are not supported");
  return start.substr(0, start.size() - rest.size());
}

void Cursor::take_escape(std::string& text, bool in_bytes) {
  constexpr std::string_view letters = "\\'\"abfnrtv";
  constexpr std::string_view meanings = "\\'\"\a\b\f\n\r\t\v";
  rest.remove_prefix(1);
  const char letter = rest.empty() ? '\0' : rest[0];
  if (letter == 'N' && !in_bytes) fail("\\N{...} is not supported; write the character, or \\uXXXX");
  const bool is_octal = letter >= '0' && letter <= '7';
  const size_t hex_digits = letter == 'x' ? 2 : in_bytes ? 0 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
  if (is_octal || hex_digits != 0) {
    const std::string_view digits = is_octal ? rest.substr(0, 3) : rest.substr(1, hex_digits);
    uint32_t code = 0;
    const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), code, is_octal ? 8 : 16).ptr;
    if ((!is_octal && end != digits.data() + hex_digits) || code > 0x10FFFF) fail("the escape is malformed");
    rest = {end, rest.data() + rest.size()};
    in_bytes ? text.push_back(static_cast<char>(code)) : append_code_point(text, code);
  } else if (letter == '\n' || is_in(letters, letter)) {
    if (letter != '\n') text += meanings[letters.find(letter)];
    rest.remove_prefix(1);
  } else {
    text += '\\';
  }
}

void Cursor::fail(std::string_view why) const {
  raise(fmt::format("syntax error at character {}: {}", length_of(source_.substr(0, source_.size() - rest.size())) + 1,
                    why));
}

}  // namespace distributary::python
