// A way to the server that outlasts its sessions. Nothing is kept in a session between transactions, so one that has
// been closed is simply replaced, and a pooler may run each transaction elsewhere.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "stages/postgres_output/encoding.h"
#include "stages/postgres_output/lock_watch.h"
#include "stages/postgres_output/session.h"

namespace distributary::postgres {

// Names and text are only ever written into SQL through these.
[[nodiscard]] std::string identifier(std::string_view name);
[[nodiscard]] std::string literal(std::string_view text);

// What the connections of one output share.
struct Server {
  Server(std::string the_url, std::optional<std::chrono::milliseconds> the_timeout,
         std::function<void(Problem)> the_warn)
      : url(std::move(the_url)), lock_timeout(the_timeout), warn(std::move(the_warn)), locks(url, warn) {}

  const std::string url;
  const std::optional<std::chrono::milliseconds> lock_timeout;  // Unset, the server's own applies.
  const std::function<void(Problem)> warn;
  LockWatch locks;
  std::once_flag first_contact;
  Encoding encoding;
};

class Connection {
 public:
  explicit Connection(std::shared_ptr<Server> server);

  [[nodiscard]] Server& server() const { return *server_; }
  // Names what errors are about, as in `table "a"."b"`.
  void set_subject(std::string subject) { session_->subject = std::move(subject); }

  // Takes several statements too, and gives the last one's result. Outside a transaction they may be sent twice.
  // Names must fit the database's encoding; in literals, a character that it lacks is stored as JSON's escape.
  Result run(const std::string& sql);
  // Undoes that escaping, for text that is read back and is not JSON.
  [[nodiscard]] std::string as_written(std::string_view stored);
  // Gives the result in binary form.
  Result run_with(const std::string& sql, uint32_t parameter_type, const std::string& parameter);
  // Sends `sql` ahead of the next run(), which saves a round trip.
  void queue(std::string_view sql) { (queued_ += sql) += ';'; }

  // After run() of a COPY FROM STDIN.
  void copy(std::string_view bytes);
  void end_copy();

  // `relations` is a list of names for SQL, whose holders are named if a lock times out and nothing better is known.
  void begin(std::string relations = {});
  enum class Commit : uint8_t { confirmed, found_done, found_undone };
  // Runs `sql` and commits. If the reply is lost it asks the server what became of the transaction, or else throws.
  [[nodiscard]] Commit commit(const std::string& sql);
  void roll_back();
  // Within a transaction: if a row makes `work` fail, undoes it and returns the error. It adds no round trip.
  [[nodiscard]] std::optional<ServerError> attempt(const std::function<void()>& work);

  // See WidthOf. The server is asked only about a character that is new to all connections.
  [[nodiscard]] size_t width_of(char32_t character);

 private:
  struct Transaction {
    std::string pid;
    std::string id;
    std::chrono::milliseconds lock_timeout;
    std::string relations;
  };

  template <class Call>
  auto watched(const Call& call);
  template <class Call>
  Result reopening(const Call& call);
  void reopen();
  [[nodiscard]] bool accepts(const std::string& setting);
  [[nodiscard]] std::string accepted_settings();
  [[nodiscard]] ServerError naming_holders(const ServerError& timeout, std::string holders);
  [[nodiscard]] Commit outcome_of(const Transaction& transaction);

  std::shared_ptr<Server> server_;
  std::unique_ptr<Session> session_;
  std::optional<std::string> settings_;  // That this session's transactions start with.
  std::optional<Transaction> transaction_;
  std::string queued_;
};

// For a COMMIT that may or may not have taken effect.
[[nodiscard]] Error commit_in_doubt(std::string_view why);

}  // namespace distributary::postgres
