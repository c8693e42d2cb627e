// Where the files go: to one path, or under their tables' names to a folder; on disk or in S3.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "engine/formats/parquet/file_writer.h"

namespace distributary::parquet_output {

inline constexpr const char* file_ending = ".parquet";

[[nodiscard]] bool is_one_file(const std::string& path);
[[nodiscard]] std::string location_of(const std::string& path, const std::string& table);

class FileSet {
 public:
  using Fill = std::function<void(ParquetFileWriter::Write write)>;

  virtual ~FileSet() = default;
  // Threads: any, at once. `fill` writes the whole of the table's file.
  virtual void add(const std::string& table, const Fill& fill) = 0;
  // Returns once the files are in place and durable.
  virtual void commit() = 0;
};

// Throws at once if it can tell that `path` cannot be written.
[[nodiscard]] std::unique_ptr<FileSet> open_file_set(const std::string& path);

}  // namespace distributary::parquet_output
