#include "stages/postgres_output/connection.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "engine/base/time_text.h"
#include "stages/postgres_output/libpq.h"

namespace distributary::postgres {
namespace {

std::string quoted(std::string_view text, char quote, std::string_view doubled) {
  std::string sql(1, quote);
  for (const char byte : text) sql.append(is_in(doubled, byte) ? 2 : 1, byte);
  return sql += quote;
}

std::string on_one_line(std::string_view text) {
  std::string line;
  for (const char byte : text) {
    if (!is_space(byte) || (!line.empty() && line.back() != ' ')) line += is_space(byte) ? ' ' : byte;
  }
  if (line.ends_with(' ')) line.pop_back();
  return line;
}

std::string remedy_for(std::string_view state) {
  const std::string resume = "run the same command again: tables go on from their last commit";
  if (state == "42501")
    return "have the owner grant it; a load needs CREATE on its schema, and adding a column needs ownership";
  if (state == "0A000")
    return "if a view keeps an integer column from widening, drop it, or set manage_schema's widen to false";
  if (state == "23505") return "the table allows each key once: use mode upsert with that key, or drop the constraint";
  if (state.starts_with("23")) return "filter such records with a map stage, or relax the constraint; then " + resume;
  if (state.empty() || state.starts_with("08") || state.starts_with("57")) return "once the server is back, " + resume;
  return "remove the cause, and " + resume;
}

}  // namespace

std::string identifier(std::string_view name) { return quoted(name, '"', "\""); }
std::string literal(std::string_view text) { return 'E' + quoted(text, '\'', "'\\"); }

std::optional<Problem> check_url(const std::string& url) {
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> options(
      libpq().conninfo_parse(url.c_str(), nullptr), libpq().conninfo_free);
  bool valid = options != nullptr;
  // A password with @ or / in it is read as part of these, and libpq would print them.
  for (const PQconninfoOption* option = options.get(); valid && option->keyword != nullptr; ++option) {
    const std::string_view keyword = option->keyword;
    const std::string_view value = option->val != nullptr ? option->val : "";
    if (keyword == "port") valid = value.find_first_not_of("0123456789,") == std::string_view::npos;
    if (keyword == "host" || keyword == "dbname")
      valid = value.find('@', 1) == std::string_view::npos || !url.starts_with("postgres");
  }
  if (valid) return std::nullopt;
  return Problem{
      "\"url\" is not a PostgreSQL connection string",
      "write postgresql://USER@HOST:5432/DATABASE; put the password in PGPASSWORD, or percent-encode its punctuation"};
}

Result::Result(pg_result* result) : result_(result, libpq().clear) {}
int Result::rows() const { return libpq().ntuples(result_.get()); }
uint64_t Result::rows_affected() const { return std::stoull(libpq().cmd_tuples(result_.get())); }
std::string_view Result::at(int row, int column) const {
  return {libpq().getvalue(result_.get(), row, column),
          static_cast<size_t>(libpq().getlength(result_.get(), row, column))};
}

Connection::Connection(const std::string& url) : connection_(nullptr, libpq().finish) {
  // The URL overrides what stands before it. Without these a server that vanishes is waited for, for hours.
  const char* timeout = secure_getenv("PGCONNECT_TIMEOUT");
  const std::array<const char*, 8> keywords{
      "connect_timeout",           "keepalives_idle", "keepalives_interval", "keepalives_count",
      "fallback_application_name", "dbname",          "client_encoding",     nullptr};
  const std::array<const char*, 8> values{
      timeout != nullptr ? timeout : "15", "30", "10", "6", "distributary", url.c_str(), "UTF8", nullptr};
  connection_.reset(libpq().connectdb_params(keywords.data(), values.data(), 1));
  if (libpq().status(connection_.get()) != CONNECTION_OK) {
    throw ServerError({"cannot connect to PostgreSQL: " + on_one_line(libpq().error_message(connection_.get())),
                       "check output.url, and the variables PGHOST, PGPORT, PGDATABASE, PGUSER and PGPASSWORD"},
                      "");
  }
  libpq().set_notice_processor(connection_.get(), [](void*, const char*) {}, nullptr);
}

Result Connection::checked(pg_result* result) const {
  Result owned(result);
  const ExecStatusType status = libpq().result_status(result);
  if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_COPY_IN) return owned;
  const char* state = libpq().result_error_field(result, PG_DIAG_SQLSTATE);
  // The details would quote the row.
  const char* cause = libpq().result_error_field(result, PG_DIAG_MESSAGE_PRIMARY);
  const std::string code = state != nullptr ? state : "";
  throw ServerError({fmt::format("PostgreSQL{}: {}", subject_.empty() ? "" : ", " + subject_,
                                 on_one_line(cause != nullptr ? cause : libpq().error_message(connection_.get()))),
                     remedy_for(code)},
                    code);
}

Result Connection::run(const std::string& sql) { return checked(libpq().exec(connection_.get(), sql.c_str())); }

Result Connection::run_with(const std::string& sql, uint32_t parameter_type, const std::string& parameter) {
  const char* text = parameter.c_str();
  return checked(libpq().exec_params(connection_.get(), sql.c_str(), 1, &parameter_type, &text, nullptr, nullptr, 1));
}

void Connection::copy(std::string_view bytes) {
  if (libpq().put_copy_data(connection_.get(), bytes.data(), static_cast<int>(bytes.size())) != 1) checked(nullptr);
}

void Connection::end_copy() {
  if (libpq().put_copy_end(connection_.get(), nullptr) != 1) checked(nullptr);
  pg_result* outcome = libpq().get_result(connection_.get());
  libpq().clear(libpq().get_result(connection_.get()));
  checked(outcome);
}

}  // namespace distributary::postgres
