// One libpq connection. Every failure is thrown as an Error that gives the server's cause and never the password.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "distributary/error.h"

struct pg_conn;
struct pg_result;

namespace distributary::postgres {

// Names and text are only ever written into SQL through these.
[[nodiscard]] std::string identifier(std::string_view name);
[[nodiscard]] std::string literal(std::string_view text);

// What is wrong with a connection string, in words that repeat none of it.
[[nodiscard]] std::optional<Problem> check_url(const std::string& url);

class ServerError : public Error {
 public:
  ServerError(Problem problem, std::string the_state)
      : Error(Error::data(std::move(problem))), state(std::move(the_state)) {}

  std::string state;  // SQLSTATE; empty if the connection failed.
};

class Result {
 public:
  explicit Result(pg_result* result);

  [[nodiscard]] int rows() const;
  [[nodiscard]] uint64_t rows_affected() const;
  [[nodiscard]] std::string_view at(int row, int column) const;

 private:
  std::unique_ptr<pg_result, void (*)(pg_result*)> result_;
};

class Connection {
 public:
  explicit Connection(const std::string& url);

  // Names what errors are about, as in `the table "a"."b"`.
  void set_subject(std::string subject) { subject_ = std::move(subject); }

  // Takes several statements too, and gives the last one's result.
  Result run(const std::string& sql);
  // Gives the result in binary form.
  Result run_with(const std::string& sql, uint32_t parameter_type, const std::string& parameter);

  // After run() of a COPY FROM STDIN.
  void copy(std::string_view bytes);
  void end_copy();

 private:
  Result checked(pg_result* result) const;

  std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
  std::string subject_;
};

}  // namespace distributary::postgres
