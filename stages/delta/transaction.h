// One commit to one table: turns changes into data files, rewriting those whose rows they replace or retire.
#pragma once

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

#include "engine/columnar/row_set.h"
#include "engine/formats/parquet/compression.h"
#include "engine/table/changes.h"
#include "engine/table/store.h"
#include "stages/delta/data_files.h"
#include "stages/delta/definition.h"
#include "stages/delta/snapshot.h"

namespace distributary::delta {

struct FileSettings {
  std::optional<Period> partition_by;
  Compression compression;
  size_t row_bytes;  // For one file, before they are encoded.
  std::function<void(const Problem&)> warn;
};

class Transaction {
 public:
  Transaction(const Snapshot& snapshot, const FileSettings& settings);

  Definition& definition() { return definition_; }
  void clear();
  void define(const Table& wanted);
  // These three are as for a TableWriter.
  void apply(const std::shared_ptr<const Changes>& changes, std::span<const Change> rows);
  [[nodiscard]] RowCounts count_rows();
  void retire(const std::set<int64_t>& versions, int64_t adopting);
  // Writes what is left, and returns how many rows were superseded.
  uint64_t complete();

  [[nodiscard]] bool has_table() const { return snapshot_.exists() || is_defined_; }
  // Whether what it wrote holds whatever rows others have added meanwhile.
  [[nodiscard]] bool is_blind_append() const { return is_blind_append_; }
  // Its `remove` and `add` actions.
  [[nodiscard]] std::vector<Json> file_actions() const;
  // Deletes the files that it wrote, once it is certain that they were not committed.
  void discard();

 private:
  // Returns whether to keep the row, which it may add to.
  using Keep = std::function<bool(Buffer& row)>;

  [[nodiscard]] RowCounts count_rows_in(const Json& add) const;
  void widen(const TablePtr& narrower, const std::vector<uint32_t>& columns);
  void lay_out_by_time();
  void warn_of_missing_times() const;
  void flush();
  void write(RowSet& rows);
  void rewrite(const Json& add, const DataFile& file, const TablePtr& table, const Keep& keep);
  void remove(const Json& add);
  void for_each_live_file(const std::function<void(const Json& add)>& visit);

  const Snapshot& snapshot_;
  const FileSettings& settings_;
  Definition definition_;
  bool is_defined_ = false;
  bool may_partition_;  // Until a new table's first file.
  std::string timestamp_column_;
  bool is_blind_append_ = true;
  RowSet pending_;
  RowSet rewritten_;
  std::map<std::string, Json> added_;  // By path, as is the next.
  std::map<std::string, Json> removed_;
  uint64_t superseded_ = 0;
};

}  // namespace distributary::delta
