// Writes rows as a Parquet file. Row groups are encoded in parallel, and only their order is serial.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "engine/columnar/row_set.h"
#include "engine/formats/parquet/column_encoder.h"
#include "engine/formats/parquet/thrift_writer.h"

namespace distributary {

class ParquetFileWriter {
 public:
  using Write = std::function<void(std::string_view bytes)>;

  // The file gets the listed columns of `table`, which must outlive this.
  ParquetFileWriter(const Table& table, std::vector<uint32_t> columns, Compression compression, Write write);

  // They start a new row group, so give many at a time.
  void add(std::span<const RowRef> rows);
  void finish();
  // Of the file's nth column, so far.
  [[nodiscard]] ColumnBounds bounds_of(size_t column) const;

 private:
  struct Group {
    size_t rows;
    std::vector<ColumnChunk> chunks = {};
  };

  [[nodiscard]] std::vector<ColumnChunk> encode(std::span<const RowRef> rows, Buffer& out) const;
  void write_chunk_metadata(const Column& column, const Group& group, const ColumnChunk& chunk, size_t offset,
                            ThriftWriter& out) const;

  const Table& table_;
  std::vector<uint32_t> columns_;
  Compression compression_;
  Write write_;
  std::vector<Group> groups_;
};

}  // namespace distributary
