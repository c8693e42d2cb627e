#include <arrow/array.h>
#include <arrow/array/concatenate.h>
#include <arrow/compute/cast.h>
#include <arrow/io/memory.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "engine/base/unicode.h"
#include "stages/delta/arrow/actions.h"
#include "stages/delta/arrow/checked.h"
#include "stages/delta/parquet.h"

namespace distributary::delta {
namespace {

using Base = ColumnType::Base;

std::shared_ptr<arrow::DataType> arrow_type(const ColumnType& type) {
  switch (type.base) {
    case Base::boolean:
      return arrow::boolean();
    case Base::integer:
      return type.size == 64   ? arrow::int64()
             : type.size == 32 ? arrow::int32()
             : type.size == 16 ? arrow::int16()
                               : arrow::int8();
    case Base::number:
      return type.size == 64 ? arrow::float64() : arrow::float32();
    case Base::decimal:
      return arrow::decimal128(type.size, type.scale);
    case Base::timestamp:
      return arrow::timestamp(arrow::TimeUnit::MICRO, "UTC");
    case Base::local_timestamp:
      return arrow::timestamp(arrow::TimeUnit::MICRO);
    case Base::date:
      return arrow::date32();
    default:
      return arrow::utf8();
  }
}

std::shared_ptr<arrow::Buffer> borrowed(const void* data, size_t size) {
  return std::make_shared<arrow::Buffer>(static_cast<const uint8_t*>(data), static_cast<int64_t>(size));
}

// Arrow's own allocator keeps much that was freed, which the memory budget has no room for.
arrow::MemoryPool* pool() { return arrow::system_memory_pool(); }

std::unique_ptr<::parquet::arrow::FileReader> open_file(std::string_view file) {
  constexpr int64_t rows_at_once = 8192;
  ::parquet::ArrowReaderProperties properties;
  properties.set_batch_size(rows_at_once);
  properties.set_pre_buffer(false);
  properties.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
  ::parquet::arrow::FileReaderBuilder builder;
  checked(builder.Open(std::make_shared<arrow::io::BufferReader>(borrowed(file.data(), file.size()))));
  return checked(builder.properties(properties)->Build());
}

class Reader final : public ParquetReader {
 public:
  Reader(std::string_view file, std::span<const Column* const> columns) : file_(open_file(file)) {
    std::unordered_map<std::string, int> leaves_by_name;
    for (const ::parquet::arrow::SchemaField& field : file_->manifest().schema_fields) {
      if (field.is_leaf()) leaves_by_name.emplace(to_lower(field.field->name()), field.column_index);
    }
    std::vector<int> leaves;
    for (const Column* column : columns) {
      const auto leaf = leaves_by_name.find(to_lower(column->name));
      wanted_.push_back(
          {arrow_type(column->type), leaf == leaves_by_name.end() ? -1 : static_cast<int>(leaves.size())});
      if (leaf != leaves_by_name.end()) leaves.push_back(leaf->second);
    }
    std::vector<int> groups(static_cast<size_t>(file_->num_row_groups()));
    std::iota(groups.begin(), groups.end(), 0);
    batches_ = checked(file_->GetRecordBatchReader(groups, leaves));
  }

  RowGroup next() override {
    const std::shared_ptr<arrow::RecordBatch> batch = checked(batches_->Next());
    if (!batch) return {};
    RowGroup group{static_cast<size_t>(batch->num_rows()), {}};
    arrays_.clear();
    for (const auto& [type, position] : wanted_) {
      ColumnView& view = group.columns.emplace_back(ColumnView{group.rows});
      if (position < 0) continue;
      std::shared_ptr<arrow::Array> array = batch->column(position);
      if (!array->type()->Equals(type)) array = checked(arrow::compute::Cast(*array, type));
      // A view has no offset.
      if (array->offset() != 0) array = checked(arrow::Concatenate({array}));
      const arrow::BufferVector& buffers = arrays_.emplace_back(array)->data()->buffers;
      view = {static_cast<size_t>(array->null_count()), array->null_bitmap_data(),
              buffers.back() ? buffers.back()->data_as<char>() : nullptr,
              buffers.size() == 3 ? buffers[1]->data_as<int32_t>() : nullptr};
    }
    return group;
  }

 private:
  struct Wanted {
    std::shared_ptr<arrow::DataType> type;
    int position;  // Among the columns read; negative if the file lacks it.
  };

  std::unique_ptr<::parquet::arrow::FileReader> file_;
  std::vector<Wanted> wanted_;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
  arrow::ArrayVector arrays_;
};

class ArrowParquet final : public Parquet {
 public:
  [[nodiscard]] std::unique_ptr<ParquetReader> reader(std::string_view file,
                                                      std::span<const Column* const> columns) const override {
    return std::make_unique<Reader>(file, columns);
  }

  [[nodiscard]] std::vector<Json> read_actions(std::string_view file) const override {
    const auto reader = open_file(file);
    const auto batches = checked(reader->GetRecordBatchReader());
    std::vector<Json> actions;
    while (const std::shared_ptr<arrow::RecordBatch> rows = checked(batches->Next())) add_actions(*rows, actions);
    return actions;
  }

  [[nodiscard]] std::string write_actions(const std::vector<Json>& actions) const override {
    const std::shared_ptr<arrow::RecordBatch> rows = rows_of(actions);
    const auto bytes = checked(arrow::io::BufferOutputStream::Create(0, pool()));
    const auto properties =
        ::parquet::WriterProperties::Builder().memory_pool(pool())->compression(arrow::Compression::SNAPPY)->build();
    const auto writer = checked(::parquet::arrow::FileWriter::Open(*rows->schema(), pool(), bytes, properties));
    checked(writer->WriteRecordBatch(*rows));
    checked(writer->Close());
    return checked(bytes->Finish())->ToString();
  }
};

}  // namespace
}  // namespace distributary::delta

extern "C" [[gnu::visibility("default")]] const distributary::delta::Parquet* distributary_parquet() {
  static const distributary::delta::ArrowParquet parquet;
  return &parquet;
}
