// What the database has: tables as its own catalog describes them, and our tables of state. Their format is in
// docs/postgres.md.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "engine/table/store.h"
#include "stages/postgres_output/connection.h"
#include "stages/postgres_output/history_table.h"
#include "stages/postgres_output/names.h"

namespace distributary::postgres {

struct StoredTable {
  Table table = Table();
  std::optional<Lineage> lineage = {};  // Unset until we first load it.
  TableNotes notes = {};
  TableMark mark = {};
  int64_t revision = 0;  // Goes up with each of our commits.
  bool may_truncate = true;
  bool takes_copy = true;
  std::set<std::string> stamped_columns = {};  // Whose default is a call, such as a serial number or the time.
};

class Catalog {
 public:
  Catalog(Connection& connection, const std::string& state_schema);

  // Makes the tables of state if need be, and forgets tables that were dropped.
  void open(const Naming& naming);
  [[nodiscard]] bool has_state();
  [[nodiscard]] bool has_history();
  [[nodiscard]] std::vector<KnownTable> survey();
  void create_schema(const std::string& name);
  [[nodiscard]] std::vector<std::optional<StoredTable>> describe(std::span<const Address> addresses);
  // What the stored values of a column ask of a wider type. Only doubles have bounds here.
  [[nodiscard]] Digits digits_in(const Address& address, const std::string& column);
  [[nodiscard]] StoredMarks marks_of(const Address& address, const StoredTable& stored);

  // Gives SQL, so that many tables' state takes one round trip.
  [[nodiscard]] std::string saving(const Address& address, const StoredTable& stored, const LoadedTable& loaded) const;

 private:
  void part_successors(const Naming& naming);
  [[nodiscard]] TableMark mark_left_behind(const Address& address);
  [[nodiscard]] std::string finding(const std::string& table) const;
  void under_lock(const std::string& name, const std::string& unless, const std::string& sql);

  Connection& connection_;
  std::string schema_;
  std::string tables_;
  OldMarksTable old_marks_;
};

// A condition on a bigint column: see is_exact_as_double().
[[nodiscard]] std::string double_holds(const std::string& column);
// An expression that waits for the lock of this name, and holds it to the end of the transaction.
[[nodiscard]] std::string locking(const std::string& name);

}  // namespace distributary::postgres
