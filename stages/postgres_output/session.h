// One libpq connection. Every failure is thrown as a ServerError, which never gives the password.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "stages/postgres_output/server_error.h"

struct pg_conn;

namespace distributary::postgres {

// What is wrong with a connection string, in words that repeat none of it.
[[nodiscard]] std::optional<Problem> check_url(const std::string& url);

class Result {
 public:
  explicit Result(pg_result* result);

  [[nodiscard]] int rows() const;
  [[nodiscard]] uint64_t rows_affected() const;
  [[nodiscard]] std::string_view at(int row, int column) const;

 private:
  std::unique_ptr<pg_result, void (*)(pg_result*)> result_;
};

class Session {
 public:
  explicit Session(const std::string& url);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  std::string subject;  // What errors are about, as in `table "a"."b"`.

  [[nodiscard]] bool is_lost() const;
  [[nodiscard]] bool is_in_transaction() const;
  [[nodiscard]] std::string_view server_encoding() const;

  // Takes several statements too, and gives the last one's result.
  Result run(const std::string& sql);
  // Gives the result in binary form.
  Result run_with(const std::string& sql, uint32_t parameter_type, const std::string& parameter);
  // After run() of a COPY FROM STDIN.
  void copy(std::string_view bytes);
  void end_copy();

  // From another thread: makes every call fail from now on.
  void interrupt() const;

 private:
  Result checked(pg_result* result) const;

  std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
  int socket_ = -1;  // A copy, as libpq may close its own at any time.
};

}  // namespace distributary::postgres
