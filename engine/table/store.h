// A place that keeps tables. manage_schema asks it what exists and what it can hold; the table sink fills it.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "distributary/error.h"
#include "engine/base/arena.h"
#include "engine/base/buffer.h"
#include "engine/base/unicode.h"
#include "engine/stage/lineage.h"
#include "engine/table/changes.h"
#include "engine/table/history/history_store.h"
#include "engine/table/notes.h"
#include "engine/table/table.h"

namespace distributary {

enum class LoadMode : uint8_t { append, upsert, replace };

enum class AbsentTables : uint8_t { empty, keep };

// By version; those of none are under no_version.
using RowCounts = std::map<int64_t, uint64_t>;

// A row that breaks a rule of the destination's own. The problem has no place and quotes no value.
struct Refusal {
  const Change* change;
  Problem problem;
};

// A table as the loader knows it, for the length of a run.
struct LoadedTable {
  Lineage lineage;
  bool is_declared = false;            // Otherwise only the stream's name is known, and the table may not exist.
  TableNotes notes;                    // The writer reads them in begin(), and stores them in commit().
  std::vector<Refusal> refusals;       // The writer adds them in apply(), in any order.
  StoredMarks marks;                   // The writer reads them in begin(),
  std::optional<TableMark> next_mark;  // and stores this one in place of them all in commit().
  // The last that this run has opened.
  struct Sync {
    int64_t version = no_version;
    bool has_refused = false;  // A row.
  } sync;
  // What Skipping keeps from one commit to the next.
  struct Run {
    uint64_t skipped_in_doubt = 0;        // Records that may be unlisted gaps.
    bool has_forgotten = false;           // The later text, so as to take it again.
    std::vector<uint32_t> unstored = {};  // Segments that it may have had before it existed.
  } run;

  // Whether this load may touch a stored table with that owner. Throws if it must and may not.
  [[nodiscard]] bool may_use(const std::string& table, const std::optional<Lineage>& owner) const;
};

// What versions need of whatever holds the rows.
class VersionedRows {
 public:
  virtual ~VersionedRows() = default;
  // With this transaction's changes. None, if the table does not exist.
  [[nodiscard]] virtual RowCounts count_rows(LoadedTable& table) = 0;
  // Deletes the rows of these versions. Rows of none that are left get the version `adopting`, unless that is none too.
  virtual void retire(LoadedTable& table, const std::set<int64_t>& versions, int64_t adopting) = 0;
};

// One transaction after another, on one thread at a time. Each table gets all its changes, or none.
class TableWriter : public VersionedRows {
 public:
  // Brings each table's marks up to date.
  virtual void begin(std::span<LoadedTable* const> tables) = 0;
  virtual void clear(LoadedTable& table) = 0;
  // `rows` lie in `changes`. Each is to be put, erased or skipped.
  virtual void apply(LoadedTable& table, const std::shared_ptr<const Changes>& changes,
                     std::span<const Change> rows) = 0;
  // Creates the table, or adds and widens columns. apply() does so too, for its rows.
  virtual void define(LoadedTable& table, const Table& definition) = 0;
  // Nothing more comes for this table. Returns how many of its rows a later one of the same key superseded.
  virtual uint64_t complete(LoadedTable& table) = 0;
  // Stores the marks with the rows. Returns the tables that must be done again, as another writer came between.
  [[nodiscard]] virtual std::vector<LoadedTable*> commit() = 0;
};

class TableStore {
 public:
  struct Limits {
    size_t columns;
    size_t key_bytes;
    size_t values_that_always_fit;
    bool text_holds_nul;
    bool names_ignore_case;
    size_t tables_in_transaction;
    size_t bytes_in_memory;  // Of rows that wait, or are being committed. More go to a temporary file.
    // A commit is worth making for this many bytes, and this many more for each table.
    size_t bytes_for_commit;
    size_t bytes_for_table;
    int64_t commit_interval_ms;  // The default.
  };

  explicit TableStore(Limits the_limits) : limits(the_limits) {}
  virtual ~TableStore() = default;

  const Limits limits;
  std::optional<LoadMode> mode;  // Unset: upsert where there is a key.
  std::optional<AbsentTables> absent_tables;
  bool activates_at_end = false;        // The end of the input shows that its syncs have finished.
  bool goes_on_after_refusals = false;  // Otherwise the first ends the run, so a writer need find no other.
  bool only_looks = false;              // Then open() makes nothing.
  std::function<void(const Problem&)> warn = [](const Problem&) {};  // For any thread.

  [[nodiscard]] virtual std::string describe() const = 0;
  // Called once, before any input is read; but not for a rehearsal.
  virtual void open() = 0;
  [[nodiscard]] virtual bool is_open() const = 0;
  // Looks at every table that we have loaded before, which may be slow.
  virtual std::vector<KnownTable> survey() = 0;
  // Those of these streams' tables that we have loaded before, as they were at some time in this run. Any thread.
  virtual std::vector<MarkedTable> look_up(std::span<const std::string> /*streams*/) { return {}; }
  // For the migration. It may name more.
  virtual std::vector<std::string> streams_with_old_marks() { return {}; }
  // Null for a store that is never loaded.
  [[nodiscard]] virtual std::unique_ptr<HistoryStore> history() { return nullptr; }
  // How many may work at once, given the bytes that each table has to take, the most first.
  [[nodiscard]] virtual size_t writers_for(std::span<const size_t> table_bytes) const = 0;
  // Those of these streams whose tables refer to each other, by their places: parents first. They share a transaction.
  [[nodiscard]] virtual std::vector<size_t> related(std::span<const std::string> /*streams*/) { return {}; }
  [[nodiscard]] virtual bool has_related() const { return false; }
  [[nodiscard]] virtual std::unique_ptr<TableWriter> writer() = 0;
  // The last commit has been made.
  virtual void finish() {}

  // The rest runs on many workers at once.
  [[nodiscard]] virtual std::string table_name(const std::string& stream) const = 0;
  [[nodiscard]] virtual std::string column_name(std::string name) const = 0;
  [[nodiscard]] virtual ColumnType nearest_type(const ColumnType& wanted) const = 0;
  // The stream's table as it was when first asked for, or null. Throws if it is another stream's.
  [[nodiscard]] virtual TablePtr find(const std::string& stream) = 0;
  // Whether a writer may refuse rows of this table.
  [[nodiscard]] virtual bool may_refuse(const Table& /*table*/) const { return false; }
  // Whether there are characters that it cannot store, and whether this UTF-8 is free of them.
  [[nodiscard]] virtual bool restricts_text() const { return false; }
  [[nodiscard]] virtual bool holds_text(std::string_view /*text*/) { return true; }
  // As a column of limited length counts it.
  [[nodiscard]] virtual size_t length_of(std::string_view text) const { return code_points_in(text); }
  // What the stored values of a number column need. It may read them all.
  [[nodiscard]] virtual Digits digits_in(const std::string& /*stream*/, const std::string& /*column*/) { return {}; }
  // The bytes that store `cell` in a column of an `other` type, if it can hold it.
  [[nodiscard]] virtual std::optional<std::string_view> convert(const ColumnType& type, const Cell& cell,
                                                                Arena& scratch) = 0;
  // Whether the next two need no order. Such a store has no keys, versions or required columns to look up.
  [[nodiscard]] virtual bool takes_any_order() const { return false; }
  // Takes out and returns the values that would make the row too large. Both these get values in column order.
  [[nodiscard]] virtual std::vector<Value> take_excess(const Table& table, std::vector<Value>& values) const = 0;
  virtual void encode(const RowLayout& layout, std::span<const Value> values, Buffer& out) const = 0;
};

// For a table that `owner` made and `stream` now names too.
[[nodiscard]] Error shared_table(const std::string& table, const std::string& owner, const std::string& stream);

}  // namespace distributary
