#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)
namespace distributary {

// The parts of a Problem's place. Each is empty or zero if the place lacks it.
struct Position {
  std::string file;
  uint64_t line = 0;
  uint64_t column = 0;
};

// Something a user must hear about. A bad record is a Problem passed by value; Error carries those that end a run.
struct Problem {
  std::string cause;
  std::string remedy;
  std::string place = {};  // FILE, FILE:LINE or FILE:LINE:COLUMN. The engine fills it in for records.

  [[nodiscard]] Position position() const;
  [[nodiscard]] std::string render(std::string_view severity) const;
};

class Error : public std::exception {
 public:
  enum class Blame { data, configuration };

  Error(Blame blame, std::vector<Problem> problems);
  static Error data(Problem problem);
  static Error configuration(Problem problem);
  // Describes errno, so call it straight after the system call that failed.
  static Error io(std::string_view action, std::string_view path);

  [[nodiscard]] Blame blame() const { return blame_; }
  [[nodiscard]] const std::vector<Problem>& problems() const { return problems_; }
  [[nodiscard]] const char* what() const noexcept override { return text_.c_str(); }
  // This error, with `place` given to each problem that has none.
  [[nodiscard]] Error at(const std::string& place) const;

 private:
  Blame blame_;
  std::vector<Problem> problems_;
  std::string text_;
};

}  // namespace distributary
#pragma GCC visibility pop
