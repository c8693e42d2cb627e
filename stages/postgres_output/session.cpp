#include "stages/postgres_output/session.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "stages/postgres_output/libpq.h"

namespace distributary::postgres {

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

Session::Session(const std::string& url) : connection_(nullptr, libpq().finish) {
  // The URL overrides what stands before it. Without these a server that vanishes is waited for, for hours.
  const char* timeout = secure_getenv("PGCONNECT_TIMEOUT");
  const std::array<const char*, 8> keywords{
      "connect_timeout",           "keepalives_idle", "keepalives_interval", "keepalives_count",
      "fallback_application_name", "dbname",          "client_encoding",     nullptr};
  const std::array<const char*, 8> values{
      timeout != nullptr ? timeout : "15", "30", "10", "6", "distributary", url.c_str(), "UTF8", nullptr};
  connection_.reset(libpq().connectdb_params(keywords.data(), values.data(), 1));
  if (is_lost()) {
    throw ServerError({"cannot connect to PostgreSQL: " + on_one_line(libpq().error_message(connection_.get())),
                       "check output.url, and the variables PGHOST, PGPORT, PGDATABASE, PGUSER and PGPASSWORD"});
  }
  libpq().set_notice_processor(connection_.get(), [](void*, const char*) {}, nullptr);
  socket_ = fcntl(libpq().socket(connection_.get()), F_DUPFD_CLOEXEC, 0);
}

Session::~Session() { close(socket_); }

bool Session::is_lost() const { return libpq().status(connection_.get()) != CONNECTION_OK; }

bool Session::is_in_transaction() const {
  const PGTransactionStatusType status = libpq().transaction_status(connection_.get());
  return status != PQTRANS_IDLE && status != PQTRANS_UNKNOWN;
}

std::string_view Session::server_encoding() const {
  const char* name = libpq().parameter_status(connection_.get(), "server_encoding");
  return name != nullptr ? name : "UTF8";
}

void Session::interrupt() const { shutdown(socket_, SHUT_RDWR); }

Result Session::checked(pg_result* result) const {
  Result owned(result);
  const ExecStatusType status = libpq().result_status(result);
  if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_COPY_IN) return owned;
  throw ServerError::of(result, libpq().error_message(connection_.get()), subject);
}

Result Session::run(const std::string& sql) { return checked(libpq().exec(connection_.get(), sql.c_str())); }

Result Session::run_with(const std::string& sql, uint32_t parameter_type, const std::string& parameter) {
  const char* text = parameter.c_str();
  return checked(libpq().exec_params(connection_.get(), sql.c_str(), 1, &parameter_type, &text, nullptr, nullptr, 1));
}

void Session::copy(std::string_view bytes) {
  if (libpq().put_copy_data(connection_.get(), bytes.data(), static_cast<int>(bytes.size())) != 1) checked(nullptr);
}

void Session::end_copy() {
  if (libpq().put_copy_end(connection_.get(), nullptr) != 1) checked(nullptr);
  pg_result* outcome = libpq().get_result(connection_.get());
  libpq().clear(libpq().get_result(connection_.get()));
  checked(outcome);
}

}  // namespace distributary::postgres
