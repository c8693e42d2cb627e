#include "stages/postgres_output/connection.h"

#include <fmt/core.h>

#include <array>
#include <thread>
#include <utility>

#include "engine/base/unicode.h"
#include "engine/json/strings.h"

namespace distributary::postgres {
namespace {

std::string quoted(std::string_view text, char quote, std::string_view doubled) {
  std::string sql(1, quote);
  for (const char byte : text) sql.append(is_in(doubled, byte) ? 2 : 1, byte);
  return sql += quote;
}

// Casts of floats to text are exact only with this.
constexpr std::string_view exact_floats = "SET LOCAL extra_float_digits = 3;";

// A platform, a version or a role may refuse any of these. Where there is a second form, it is tried next.
struct OptionalSetting {
  const char* sql;
  const char* otherwise = nullptr;
};
constexpr std::array optional_settings{
    // A server that lacks the zone database still takes an offset.
    OptionalSetting{"SET LOCAL TimeZone = 'UTC';", "SET LOCAL TIME ZONE 0;"},
    OptionalSetting{"SET LOCAL work_mem = '64MB';"}, OptionalSetting{"SET LOCAL jit = off;"},
    // A statement that waits for a lock, with others queued behind it, should end when we do.
    OptionalSetting{"SELECT set_config('client_connection_check_interval', '1000', true) "
                    "WHERE current_setting('client_connection_check_interval', true) = '0';",
                    "SET LOCAL client_connection_check_interval = 1000;"},
    // A server may be set to confirm commits before they are durable, and STATE must not get ahead of them.
    OptionalSetting{
        "SELECT set_config('synchronous_commit', 'local', true) WHERE current_setting('synchronous_commit') = 'off';",
        "SET LOCAL synchronous_commit = on;"}};

std::string limiting_lock_waits(const Server& server) {
  return server.lock_timeout ? fmt::format("SET LOCAL lock_timeout = {};", server.lock_timeout->count()) : "";
}

}  // namespace

std::string identifier(std::string_view name) { return quoted(name, '"', "\""); }
std::string literal(std::string_view text) { return 'E' + quoted(text, '\'', "'\\"); }

Error commit_in_doubt(std::string_view why) {
  return Error::data(
      {fmt::format("PostgreSQL: the reply to a COMMIT was lost, and whether it took effect is not known: {}", why),
       fmt::format("once the server is back, {}; a pipe needs --load-id for that", how_to_resume)});
}

Connection::Connection(std::shared_ptr<Server> server)
    : server_(std::move(server)), session_(std::make_unique<Session>(server_->url)) {
  std::call_once(server_->first_contact, [this] { server_->encoding.set(session_->server_encoding()); });
}

void Connection::reopen() {
  transaction_.reset();
  settings_.reset();
  queued_.clear();
  try {
    auto session = std::make_unique<Session>(server_->url);
    session->subject = session_->subject;
    session_ = std::move(session);
  } catch (const ServerError& error) {
    throw ServerError({"the connection was lost; " + error.problems()[0].cause,
                       fmt::format("once the server is back, {}", how_to_resume)});
  }
}

template <class Call>
auto Connection::watched(const Call& call) {
  if (!transaction_) return call();
  const uint64_t ticket = server_->locks.start({transaction_->pid, session_->subject, transaction_->lock_timeout});
  try {
    auto result = call();
    server_->locks.end(ticket);
    return result;
  } catch (const ServerError& error) {
    std::string holders = server_->locks.end(ticket);
    if (error.state == sqlstate::lock_not_available) throw naming_holders(error, std::move(holders));
    throw;
  }
}

// That a session was closed while it was idle only shows when it is next used.
template <class Call>
Result Connection::reopening(const Call& call) {
  constexpr int most_attempts = 3;  // A pooler may hand out a closed session too.
  if (session_->is_in_transaction()) return watched(call);
  // What follows a lost transaction must not be done without it.
  if (transaction_ && session_->is_lost()) return call();
  transaction_.reset();
  for (int attempt = 1;; ++attempt) {
    try {
      return call();
    } catch (const ServerError&) {
      if (!session_->is_lost() || attempt == most_attempts) throw;
    }
    reopen();
  }
}

ServerError Connection::naming_holders(const ServerError& timeout, std::string holders) {
  // The wait was too short to be seen, or there was no connection to see it with.
  if (const std::string relations = std::exchange(transaction_, {}).value_or(Transaction()).relations;
      holders.empty() && !relations.empty()) {
    const std::string pids = fmt::format(
        "SELECT coalesce(l.pid, 0) FROM pg_locks l JOIN pg_database d ON d.oid = l.database WHERE granted AND "
        "datname = current_database() AND relation IN (SELECT to_regclass(name) FROM unnest(ARRAY[{}]) name)",
        relations);
    holders = printable(session_->run("ROLLBACK;" + describing_sessions(pids)).at(0, 0));
  }
  Problem problem = timeout.problems()[0];
  if (!holders.empty()) problem.cause += ", behind " + holders;
  ServerError error(std::move(problem));
  error.state = timeout.state;
  return error;
}

Result Connection::run(const std::string& sql) {
  const std::string fitted = server_->encoding.lacks_characters() && !is_ascii(sql)
                                 ? escape_lacking(sql, [this](char32_t character) { return width_of(character); })
                                 : sql;
  // Statements that are sent together are a transaction, as far as SET LOCAL goes.
  const std::string text =
      (session_->is_in_transaction() ? std::exchange(queued_, {}) : limiting_lock_waits(*server_)) + fitted;
  return reopening([&] { return session_->run(text); });
}

std::string Connection::as_written(std::string_view stored) {
  if (!server_->encoding.lacks_characters()) return std::string(stored);
  return spell_out_escapes(stored, [this](char32_t character) { return width_of(character) == 0; });
}

Result Connection::run_with(const std::string& sql, uint32_t parameter_type, const std::string& parameter) {
  return reopening([&] { return session_->run_with(sql, parameter_type, parameter); });
}

void Connection::copy(std::string_view bytes) {
  watched([&] {
    session_->copy(bytes);
    return true;
  });
}

void Connection::end_copy() {
  watched([&] {
    session_->end_copy();
    return true;
  });
}

size_t Connection::width_of(char32_t character) {
  if (const std::optional<size_t> known = server_->encoding.known_width(character)) return *known;
  const std::string text = to_utf8({&character, 1});
  // The server converts a query as a whole before it runs any of it, so the savepoint has to go ahead.
  const bool is_in_transaction = session_->is_in_transaction();
  if (is_in_transaction) session_->run(std::exchange(queued_, {}) + "SAVEPOINT asking");
  size_t width = 0;
  try {
    const Result result =
        reopening([&] { return session_->run(fmt::format("SELECT {0}, octet_length({0})", literal(text))); });
    // Some encodings store two characters as one, and give back the other.
    if (result.at(0, 0) == text) width = std::stoul(std::string(result.at(0, 1)));
  } catch (const ServerError& error) {
    if (!error.state.starts_with("22")) throw;
  }
  if (is_in_transaction) session_->run("ROLLBACK TO asking; RELEASE asking");
  server_->encoding.learn(character, width);
  return width;
}

bool Connection::accepts(const std::string& setting) {
  try {
    session_->run("BEGIN;" + setting + "ROLLBACK");
    return true;
  } catch (const ServerError&) {
    if (session_->is_lost()) throw;
    if (session_->is_in_transaction()) session_->run("ROLLBACK");
    return false;
  }
}

std::string Connection::accepted_settings() {
  std::string all;
  for (const OptionalSetting& setting : optional_settings) all += setting.sql;
  if (accepts(all)) return all;
  std::string accepted;
  for (const auto& [sql, otherwise] : optional_settings)
    accepted += accepts(sql) ? sql : otherwise != nullptr && accepts(otherwise) ? otherwise : "";
  return accepted;
}

void Connection::begin(std::string relations) {
  transaction_.reset();
  queued_.clear();
  const Result started = reopening([this] {
    if (!settings_) settings_ = accepted_settings();
    // Behind a pooler, the process differs from one transaction to the next.
    return session_->run(
        fmt::format("BEGIN ISOLATION LEVEL READ COMMITTED; {}{}{} SELECT pg_backend_pid(), txid_current(), "
                    "(1000 * extract(epoch FROM current_setting('lock_timeout')::interval))::bigint",
                    exact_floats, *settings_, limiting_lock_waits(*server_)));
  });
  transaction_ = {std::string(started.at(0, 0)), std::string(started.at(0, 1)),
                  std::chrono::milliseconds(std::stoll(std::string(started.at(0, 2)))), std::move(relations)};
}

Connection::Commit Connection::commit(const std::string& sql) {
  const Transaction transaction = transaction_.value_or(Transaction());
  try {
    run(sql + "COMMIT");
  } catch (const ServerError&) {
    if (!session_->is_lost()) throw;
    return outcome_of(transaction);
  }
  transaction_.reset();
  return Commit::confirmed;
}

Connection::Commit Connection::outcome_of(const Transaction& transaction) {
  constexpr std::chrono::seconds patience(30);
  constexpr std::chrono::milliseconds between_questions(100);
  const auto deadline = std::chrono::steady_clock::now() + patience;
  try {
    reopen();
    for (; std::chrono::steady_clock::now() < deadline; std::this_thread::sleep_for(between_questions)) {
      const Result status = run(fmt::format("SELECT txid_status({})", transaction.id));
      if (status.at(0, 0) == "committed") return Commit::found_done;
      if (status.at(0, 0) == "aborted") return Commit::found_undone;
      // If the COMMIT never arrived, our old session may hold its locks for hours, unaware that we have gone.
      run(
          fmt::format("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid = {} AND "
                      "backend_xid::text::bigint = {} % 4294967296 AND state = 'idle in transaction'",
                      transaction.pid, transaction.id));
    }
  } catch (const ServerError& error) {
    throw commit_in_doubt(error.problems()[0].cause);
  }
  throw commit_in_doubt(fmt::format("its transaction is still open, in pid {}", transaction.pid));
}

std::optional<ServerError> Connection::attempt(const std::function<void()>& work) {
  queue("SAVEPOINT attempt");
  try {
    work();
  } catch (const ServerError& error) {
    if (!error.refusal) throw;
    queue("ROLLBACK TO attempt; RELEASE attempt");
    return error;
  }
  queue("RELEASE attempt");
  return std::nullopt;
}

void Connection::roll_back() {
  queued_.clear();
  if (session_->is_in_transaction()) session_->run("ROLLBACK");
  transaction_.reset();
}

}  // namespace distributary::postgres
