// Reads Parquet files, and writes checkpoints, by way of Arrow. Arrow takes 25 ms to load, so it is linked only into a
// module that is loaded on first use; this is the whole of that module's interface.
//
// Threads: any, at once; a ParquetReader belongs to one.
// Failure: thrown as std::runtime_error with Arrow's words, which those who read a file or a log turn into an Error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "distributary/error.h"
#include "distributary/json.h"
#include "engine/columnar/column_view.h"
#include "engine/table/table.h"

namespace distributary::delta {

class ParquetReader {
 public:
  virtual ~ParquetReader() = default;
  // The next rows, which last until the next call; none at the end. A column that the file lacks is all null.
  virtual RowGroup next() = 0;
};

class Parquet {
 public:
  virtual ~Parquet() = default;

  // `file` must outlive the reader.
  [[nodiscard]] virtual std::unique_ptr<ParquetReader> reader(std::string_view file,
                                                              std::span<const Column* const> columns) const = 0;
  [[nodiscard]] virtual std::vector<Json> read_actions(std::string_view file) const = 0;
  [[nodiscard]] virtual std::string write_actions(const std::vector<Json>& actions) const = 0;
};

[[nodiscard]] const Parquet& parquet();
[[nodiscard]] Error unreadable_parquet(const std::string& location, const std::exception& cause);

}  // namespace distributary::delta
