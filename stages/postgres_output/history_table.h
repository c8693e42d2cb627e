// The history of loads as a table, and the table in which the first format kept its marks.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "engine/table/history/entry.h"
#include "engine/table/history/history_store.h"
#include "stages/postgres_output/connection.h"
#include "stages/postgres_output/names.h"

namespace distributary::postgres {

inline const std::string history_table = std::string(own_prefix) + "history";

[[nodiscard]] std::string creating_history(const std::string& schema);
// It uses the connection while it holds the mutex. Unless the table `exists`, it is empty.
[[nodiscard]] std::unique_ptr<HistoryStore> history_in_table(Connection& connection, std::recursive_mutex& mutex,
                                                             const std::string& schema, bool exists);

class OldMarksTable {
 public:
  OldMarksTable(Connection& connection, const std::string& schema);

  [[nodiscard]] std::vector<OldMark> marks_of(const Address& address);
  // These give SQL.
  [[nodiscard]] std::string dropping(const Address& address) const;
  [[nodiscard]] std::string dropping_orphans();

 private:
  [[nodiscard]] bool has_any();

  Connection& connection_;
  std::string table_;
  std::optional<bool> has_any_;
};

}  // namespace distributary::postgres
