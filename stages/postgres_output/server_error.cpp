#include "stages/postgres_output/server_error.h"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>

#include "engine/base/time_text.h"
#include "stages/postgres_output/connection.h"
#include "stages/postgres_output/libpq.h"

namespace distributary::postgres {
namespace {

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

// The detail is never read, as it quotes the row.
class Report {
 public:
  explicit Report(const pg_result* result) : result_(result) {}

  [[nodiscard]] std::string_view operator[](int field) const {
    const char* text = libpq().result_error_field(result_, field);
    return text != nullptr ? text : "";
  }
  [[nodiscard]] std::string_view state() const { return (*this)[PG_DIAG_SQLSTATE]; }

  // By the user's own function, in PL/pgSQL, PL/Python and so on. Its message may say anything.
  [[nodiscard]] bool is_raised() const {
    return starts_with_any((*this)[PG_DIAG_SOURCE_FUNCTION], {"exec_stmt_raise", "exec_stmt_assert"}) ||
           starts_with_any((*this)[PG_DIAG_SOURCE_FILE], {"plpy", "plperl", "pltcl", "plv8"});
  }

  [[nodiscard]] bool may_concern_row() const {
    // A function that asks for a retry, or reports the server's own trouble, does not judge the row.
    if (is_raised()) return !starts_with_any(state(), {"08", "40", "53", "55P03", "57", "58"});
    // Bad data, constraints, a view's CHECK OPTION, two keys that the table takes for one, a row or an index entry that
    // is too large, PL/pgSQL's own; and row-level security, which has the code of a missing privilege.
    return starts_with_any(state(), {"22", "23", "27", "44", "21000", "54000", "P0"}) ||
           (*this)[PG_DIAG_SOURCE_FUNCTION] == "ExecWithCheckOptions";
  }

  [[nodiscard]] std::string cause() const {
    if (is_raised()) {
      const std::string_view context = (*this)[PG_DIAG_CONTEXT];
      const std::string_view where = context.substr(0, context.find('\n'));
      return fmt::format("a trigger or function raised the error {}{}; its message is in the server's log", state(),
                         (*this)[PG_DIAG_SOURCE_FILE] == "pl_exec.c" ? fmt::format(" ({})", where) : "");
    }
    if (state().starts_with("22")) {
      return fmt::format(
          "a value failed in a constraint, index, trigger or column with the data exception {}; "
          "its message is in the server's log",
          state());
    }
    return std::string((*this)[PG_DIAG_MESSAGE_PRIMARY]);
  }

 private:
  const pg_result* result_;
};

std::string remedy_for(std::string_view state) {
  if (state == "42501")
    return "have the owner grant it; a load needs CREATE on its schema, and adding a column needs ownership";
  if (state == "0A000")
    return "if something keeps a column from widening, drop that, or set manage_schema's widen to false";
  if (state == sqlstate::lock_not_available)
    return fmt::format("let that transaction end, or raise output.lock_timeout; then {}", how_to_resume);
  if (state.empty() || starts_with_any(state, {"08", "57P"}))
    return fmt::format("once the server is back, {}", how_to_resume);
  return fmt::format("remove the cause, and {}", how_to_resume);
}

std::string remedy_for_row(std::string_view state) {
  return fmt::format(
      "{}; or set errors.reject_file to put such records aside",
      state == sqlstate::unique_violation
          ? "the table allows each such value once: use mode upsert with that key, or drop the constraint"
          : "repair or filter such records with a map stage, or change the table to take them");
}

}  // namespace

std::string on_one_line(std::string_view text) {
  std::string line;
  for (const char byte : text) {
    if (!is_space(byte) || (!line.empty() && line.back() != ' ')) line += is_space(byte) ? ' ' : byte;
  }
  if (line.ends_with(' ')) line.pop_back();
  return line;
}

ServerError ServerError::of(const pg_result* result, std::string_view libpq_message, const std::string& subject) {
  const Report report(result);
  const std::string cause =
      fmt::format("PostgreSQL{}: {}", subject.empty() ? "" : ", " + subject,
                  on_one_line(report[PG_DIAG_MESSAGE_PRIMARY].empty() ? libpq_message : report.cause()));
  ServerError error({cause, remedy_for(report.state())});
  error.state = report.state();
  if (report.may_concern_row()) error.refusal = Problem{cause, remedy_for_row(report.state())};
  if (!report.is_raised() && !report[PG_DIAG_SCHEMA_NAME].empty() && !report[PG_DIAG_CONSTRAINT_NAME].empty())
    error.constraint = identifier(report[PG_DIAG_SCHEMA_NAME]) + '.' + identifier(report[PG_DIAG_CONSTRAINT_NAME]);
  return error;
}

}  // namespace distributary::postgres
