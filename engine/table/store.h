// A place that keeps tables. manage_schema asks it what exists and what it can hold; the table sink fills it.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "distributary/error.h"
#include "engine/base/arena.h"
#include "engine/base/buffer.h"
#include "engine/stage/lineage.h"
#include "engine/table/changes.h"
#include "engine/table/mark.h"
#include "engine/table/table.h"

namespace distributary {

enum class LoadMode : uint8_t { append, upsert, replace };

// A table as the loader knows it, for the length of a run.
struct LoadedTable {
  Lineage lineage;
  bool is_declared = false;  // Otherwise only the stream's name is known, and the table may not exist.
  Marks marks;
  std::optional<int64_t> revision;  // Of `marks`; the writer's to keep.
  std::vector<Mark> marks_added;    // In the open transaction; `marks` has these changes already.
  std::vector<Mark> marks_dropped;
  std::set<Mark::Key> own_marks;     // That this run has made.
  std::set<Mark::Key> marks_redone;  // Whose `redo_from` this run clears when it ends well.
  bool has_filled_gap = false;
  uint64_t skipped_in_doubt = 0;  // Records that may be unlisted gaps.

  // Whether this load may touch a stored table with that owner. Throws if it must and may not.
  [[nodiscard]] bool may_use(const std::string& table, const std::optional<Lineage>& owner) const;
};

// One transaction after another, on one thread at a time. Each table gets all its changes, or none.
class TableWriter {
 public:
  virtual ~TableWriter() = default;

  // Brings each table's marks up to date.
  virtual void begin(std::span<LoadedTable* const> tables) = 0;
  virtual void clear(LoadedTable& table) = 0;
  virtual void apply(LoadedTable& table, std::shared_ptr<const Changes> changes) = 0;
  // Creates the table, or adds and widens columns. apply() does so too, for its rows.
  virtual void define(LoadedTable& table, const Table& definition) = 0;
  // Nothing more comes for this table. Returns how many of its rows a later one of the same key superseded.
  virtual uint64_t complete(LoadedTable& table) = 0;
  // Stores the marks with the rows. Returns the tables that must be done again, as another writer came between;
  // `concerns_us` tells whether that writer's marks are of our own input.
  [[nodiscard]] virtual std::vector<LoadedTable*> commit(const std::function<bool(const Marks&)>& concerns_us) = 0;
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

  [[nodiscard]] virtual std::string describe() const = 0;
  // Called once, before any input is read; but not for a rehearsal.
  virtual void open() = 0;
  [[nodiscard]] virtual bool is_open() const = 0;
  // Looks at every table that we have loaded before, which may be slow.
  virtual std::vector<Lineage> survey() = 0;
  // The marks that it has come across since the last call.
  virtual std::vector<Mark> take_marks() = 0;
  // How many may work at once, given the bytes that each table has to take, the most first.
  [[nodiscard]] virtual size_t writers_for(std::span<const size_t> table_bytes) const = 0;
  [[nodiscard]] virtual std::unique_ptr<TableWriter> writer() = 0;
  // The last commit has been made.
  virtual void finish() {}

  // The rest runs on many workers at once.
  [[nodiscard]] virtual std::string table_name(const std::string& stream) const = 0;
  [[nodiscard]] virtual std::string column_name(std::string name) const = 0;
  [[nodiscard]] virtual ColumnType nearest_type(const ColumnType& wanted) const = 0;
  // The stream's table as it was when first asked for, or null. Throws if it is another stream's.
  [[nodiscard]] virtual TablePtr find(const std::string& stream) = 0;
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
