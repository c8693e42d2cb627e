// A position in an expression's source, and its tokens.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace distributary::python {

class Cursor {
 public:
  explicit Cursor(std::string_view source) : rest(source), source_(source) {}

  std::string_view rest;
  size_t open_brackets = 0;  // Within brackets, a line break is a blank.

  void skip_blanks();
  // Each of these skips blanks first.
  bool sees(std::string_view token);
  bool take(std::string_view token);
  void expect(std::string_view token);
  std::string_view peek_word();
  // Also refuses a keyword.
  std::string take_name();
  std::string_view take_number();

  // Takes the escape that `rest` starts with, and appends what it stands for.
  void take_escape(std::string& text, bool in_bytes);

  [[noreturn]] void fail(std::string_view why) const;

 private:
  std::string_view source_;
};

[[nodiscard]] bool is_keyword(std::string_view word);

}  // namespace distributary::python
