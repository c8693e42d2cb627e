// What the server's errors mean to a load, in words that repeat no value of any row.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "distributary/error.h"

struct pg_result;

namespace distributary::postgres {

namespace sqlstate {
inline constexpr std::string_view foreign_key_violation = "23503";
inline constexpr std::string_view unique_violation = "23505";
inline constexpr std::string_view object_in_use = "55006";
inline constexpr std::string_view lock_not_available = "55P03";
}  // namespace sqlstate

class ServerError : public Error {
 public:
  explicit ServerError(Problem problem) : Error(Error::data(std::move(problem))) {}
  // `result` may be null, and then `libpq_message` is all there is. `subject` may be empty.
  [[nodiscard]] static ServerError of(const pg_result* result, std::string_view libpq_message,
                                      const std::string& subject);

  std::string state;  // SQLSTATE; empty if the connection failed.
  // Set if a row can be the cause. It is worded for the record of that row.
  std::optional<Problem> refusal;
  std::string constraint;  // As SQL, if the server names one.
};

[[nodiscard]] std::string on_one_line(std::string_view text);
inline constexpr std::string_view how_to_resume = "run the same command again: tables go on from their last commit";

}  // namespace distributary::postgres
