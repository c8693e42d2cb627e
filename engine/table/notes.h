// What a table remembers between loads, beside its rows and columns. Its form as JSON is in docs/tables.md.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "distributary/json.h"
#include "engine/stage/lineage.h"
#include "engine/table/history/table_mark.h"

namespace distributary {

// A version whose ACTIVATE_VERSION has come, but whose sync is not known to have finished.
struct WaitingVersion {
  int64_t version;
  uint64_t rows_before;   // That the table had when it began.
  bool adopts = false;    // Its records carry no version.
  bool has_lost = false;  // One of its records was rejected.

  bool operator==(const WaitingVersion&) const = default;
};

struct TableNotes {
  struct Versions {
    std::optional<int64_t> active;
    std::optional<WaitingVersion> waiting;

    bool operator==(const Versions&) const = default;
  };

  std::optional<Versions> versions;  // Unset until a load has met one.
  std::set<std::string> facts;       // See LoadMemory.

  static TableNotes from(const Json& json);
  [[nodiscard]] Json json() const;
  bool operator==(const TableNotes&) const = default;
};

// A table that we have loaded before.
struct KnownTable {
  Lineage lineage;
  TableNotes notes;
};

struct MarkedTable : KnownTable {
  StoredMarks marks;
};

}  // namespace distributary
