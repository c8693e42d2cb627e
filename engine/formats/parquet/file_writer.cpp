#include "engine/formats/parquet/file_writer.h"

#include <algorithm>
#include <array>
#include <deque>
#include <utility>

#include "engine/base/parallel.h"
#include "engine/columnar/column_builder.h"
#include "engine/columnar/row_format.h"
#include "engine/formats/parquet/physical_type.h"

namespace distributary {
namespace {

constexpr std::string_view parquet_magic = "PAR1";

// Into groups of about equal size, which are large enough to compress well and small enough to share among threads.
std::vector<std::span<const RowRef>> row_groups_of(std::span<const RowRef> rows) {
  constexpr size_t group_bytes = size_t{16} << 20;
  const auto weight_of = [](const RowRef& row) { return row.size + sizeof row; };
  size_t total = 0;
  for (const RowRef& row : rows) total += weight_of(row);
  const size_t share = total / (total / group_bytes + 1) + 1;
  std::vector<std::span<const RowRef>> groups;
  for (size_t count = 0; !rows.empty(); rows = rows.subspan(std::exchange(count, 0))) {
    for (size_t bytes = 0; count < rows.size() && bytes < share; ++count) bytes += weight_of(rows[count]);
    groups.push_back(rows.first(count));
  }
  return groups;
}

void write_statistics(const ColumnType& type, const ColumnBounds& bounds, ThriftWriter& out) {
  constexpr size_t longest_bound = 128;
  out.i64(3, bounds.nulls);
  if (!bounds.has_values || bounds.has_non_finite ||
      std::max(bounds.least.size(), bounds.greatest.size()) > longest_bound)
    return;
  thread_local Buffer physical;
  const auto write_bound = [&](int id, std::string_view value, double zero) {
    // The two zeros are equal, so the bounds must take in both.
    if (type.base == ColumnType::Base::number && read_as<double>(value.data()) == 0) value = bytes_of(zero);
    physical.clear();
    append_physical(type, value, physical);
    out.binary(id, physical.view());
  };
  write_bound(5, bounds.greatest, 0.0);
  write_bound(6, bounds.least, -0.0);
}

}  // namespace

ParquetFileWriter::ParquetFileWriter(const Table& table, std::vector<uint32_t> columns, Compression compression,
                                     Write write)
    : table_(table), columns_(std::move(columns)), compression_(compression), write_(std::move(write)) {
  write_(parquet_magic);
}

void ParquetFileWriter::add(std::span<const RowRef> rows) {
  const std::vector<std::span<const RowRef>> groups = row_groups_of(rows);
  const size_t first = groups_.size();
  for (const std::span<const RowRef> group : groups) groups_.push_back({group.size()});
  std::vector<Buffer> pages(groups.size());
  for_each_in_parallel(groups.size(), [&](size_t at) { groups_[first + at].chunks = encode(groups[at], pages[at]); });
  for (Buffer& bytes : pages) write_(std::exchange(bytes, {}).view());
}

std::vector<ColumnChunk> ParquetFileWriter::encode(std::span<const RowRef> rows, Buffer& out) const {
  // Columns are built for a few rows at a time, which stay in the cache.
  constexpr size_t values_at_once = 60'000;
  const size_t step =
      std::clamp<size_t>(values_at_once / columns_.size() / 64 * 64, 512, ColumnEncoder::most_rows_at_once);
  std::deque<ColumnEncoder> encoders;
  for (const uint32_t column : columns_) encoders.emplace_back(table_[column], compression_, rows.size());
  ColumnBuilder builder;
  for (size_t done = 0; done < rows.size(); done += step) {
    const RowGroup& built = builder.build(table_, columns_, rows.subspan(done, std::min(step, rows.size() - done)));
    for (size_t at = 0; at < encoders.size(); ++at) encoders[at].add(built.columns[at], built.rows);
  }
  std::vector<ColumnChunk> chunks;
  chunks.reserve(encoders.size());
  for (; !encoders.empty(); encoders.pop_front()) chunks.push_back(encoders.front().finish(out));
  return chunks;
}

ColumnBounds ParquetFileWriter::bounds_of(size_t column) const {
  ColumnBounds bounds;
  for (const Group& group : groups_) bounds.merge(table_[columns_[column]].type, group.chunks[column].bounds);
  return bounds;
}

void ParquetFileWriter::write_chunk_metadata(const Column& column, const Group& group, const ColumnChunk& chunk,
                                             size_t offset, ThriftWriter& out) const {
  constexpr std::array codecs{6, 1, 0};  // By Compression.
  const bool has_dictionary = chunk.dictionary_size != 0;
  out.i32(1, physical_type_of(column.type));
  out.list(2, ThriftWriter::Type::i32, has_dictionary ? 3 : 2);
  out.integer(static_cast<int>(PageEncoding::plain));
  out.integer(static_cast<int>(PageEncoding::run_length));
  if (has_dictionary) out.integer(static_cast<int>(PageEncoding::dictionary));
  out.list(3, ThriftWriter::Type::binary, 1);
  out.text(column.name);
  out.i32(4, codecs[static_cast<size_t>(compression_)]);
  out.i64(5, group.rows);
  out.i64(6, chunk.uncompressed_size);
  out.i64(7, chunk.size);
  out.i64(9, offset + chunk.dictionary_size);
  if (has_dictionary) out.i64(11, offset);
  out.structure(12, [&] { write_statistics(column.type, chunk.bounds, out); });
}

// The ids are those of FileMetaData, RowGroup and ColumnChunk in parquet.thrift.
void ParquetFileWriter::finish() {
  using Type = ThriftWriter::Type;
  Buffer footer;
  ThriftWriter out(footer);
  size_t offset = parquet_magic.size();
  const auto write_group = [&](const Group& group) {
    size_t uncompressed_size = 0;
    out.list(1, Type::structure, columns_.size());
    for (size_t at = 0; at < columns_.size(); ++at) {
      const ColumnChunk& chunk = group.chunks[at];
      out.fields([&] {
        out.i64(2, 0);
        out.structure(3, [&] { write_chunk_metadata(table_[columns_[at]], group, chunk, offset, out); });
      });
      offset += chunk.size;
      uncompressed_size += chunk.uncompressed_size;
    }
    out.i64(2, uncompressed_size);
    out.i64(3, group.rows);
  };
  out.fields([&] {
    out.i32(1, 1);
    out.list(2, Type::structure, columns_.size() + 1);
    out.fields([&] {
      out.binary(4, "schema");
      out.i32(5, columns_.size());
    });
    for (const uint32_t column : columns_) out.fields([&] { write_schema_element(table_[column], out); });
    size_t rows = 0;
    for (const Group& group : groups_) rows += group.rows;
    out.i64(3, rows);
    out.list(4, Type::structure, groups_.size());
    for (const Group& group : groups_) out.fields([&] { write_group(group); });
    out.binary(6, "distributary");
    // Readers trust the bounds only if each column says that its order is its type's.
    out.list(7, Type::structure, columns_.size());
    for (size_t at = 0; at < columns_.size(); ++at) out.fields([&] { out.empty_structure(1); });
  });
  footer.append(bytes_of(static_cast<uint32_t>(footer.size())));
  footer.append(parquet_magic);
  write_(footer.view());
}

}  // namespace distributary
