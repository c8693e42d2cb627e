// Writes rows as a table's data files, and reads them back.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/columnar/row_set.h"
#include "engine/formats/parquet/compression.h"
#include "engine/storage/object_store.h"
#include "stages/delta/definition.h"
#include "stages/delta/snapshot.h"

namespace distributary::delta {

// One file for each partition that the rows fall in. Returns their `add` actions.
[[nodiscard]] std::vector<Json> write_data_files(ObjectStore& store, const std::string& root,
                                                 const Definition& definition, Compression compression,
                                                 std::span<const RowRef> rows);

// Whether a table can be partitioned by such a column.
[[nodiscard]] inline bool holds_times(const ColumnType& type) {
  return is_timestamp(type) || type.base == ColumnType::Base::date;
}

// What the stored values of a number column ask of a wider type.
[[nodiscard]] Digits digits_in(const Snapshot& snapshot, const std::string& name);

class DataFile {
 public:
  DataFile(const std::string& root, const Json& add);

  // Gives each row with only the listed columns of `table`, for as long as `visit` returns true. It may add to the row.
  void read(const Table& table, std::span<const uint32_t> columns, const std::function<bool(Buffer& row)>& visit) const;

 private:
  const Json& add_;
  std::string location_;
  std::string bytes_;
};

}  // namespace distributary::delta
