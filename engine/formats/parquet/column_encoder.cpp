#include "engine/formats/parquet/column_encoder.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "engine/columnar/row_format.h"
#include "engine/formats/parquet/physical_type.h"
#include "engine/formats/parquet/thrift_writer.h"

namespace distributary {
namespace {

// The first this many values show whether a dictionary pays.
constexpr size_t sampled_values = 512;

std::string_view eight_bytes_at(const ColumnView& view, size_t row) { return {view.values + 8 * row, 8}; }

// `first` is a multiple of 64.
ColumnView part_of(const ColumnView& view, const ColumnType& type, size_t first, size_t rows) {
  ColumnView part = view;
  part.values += first * width_of(type);
  if (is_text(type)) part.offsets += first;
  if (view.nulls == 0) return part;
  part.validity += first / 8;
  size_t values = 0;
  for_each_valid_row(part, rows, [&](size_t) { return ++values != 0; });
  part.nulls = rows - values;
  return part;
}

void append_text(std::string_view text, Buffer& out) {
  char* at = out.reserve(sizeof(uint32_t) + text.size());
  const auto size = static_cast<uint32_t>(text.size());
  std::memcpy(at, &size, sizeof size);
  out.end_at(copy_padded(at + sizeof size, text));
}

// A run of the hybrid encoding, of a value that takes a byte.
void append_repeats(uint8_t value, size_t count, Buffer& out) {
  append_varint(out, count << 1);
  out.append(static_cast<char>(value));
}

// Of values in groups of eight, which follow.
void start_packed_run(size_t count, Buffer& out) { append_varint(out, (count + 7) / 8 << 1 | 1); }

// Each value takes `bits` bits, the lowest first, and the last group of eight is filled up with zeros.
template <class Value>
void append_packed(const char* values, size_t count, unsigned bits, Buffer& out) {
  const size_t size = (count + 7) / 8 * bits;
  char* const start = static_cast<char*>(std::memset(out.reserve(size), 0, size));
  char* at = start;
  uint64_t word = 0;
  unsigned used = 0;
  for (size_t index = 0; index < count; ++index) {
    word |= uint64_t{read_as<Value>(values + index * sizeof(Value))} << used;
    used += bits;
    std::memcpy(at, &word, sizeof word);
    at += used / 8;
    word >>= used & ~7U;
    used &= 7U;
  }
  out.end_at(start + size);
}

}  // namespace

ColumnEncoder::ColumnEncoder(const Column& column, Compression compression, size_t rows)
    : column_(column), compression_(compression), expected_rows_(rows) {
  // A dictionary's page costs more than a few values can save.
  constexpr size_t fewest_rows = 100;
  if (rows >= fewest_rows && (is_text(column.type) || width_of(column.type) == 8))
    dictionary_ = std::make_unique<Dictionary>();
}

void ColumnEncoder::add(const ColumnView& view, size_t rows) {
  size_t done = 0;
  for (; dictionary_ && values_ < sampled_values && rows - done > sampled_values; done += sampled_values)
    add_piece(part_of(view, column_.type, done, sampled_values), sampled_values);
  add_piece(done == 0 ? view : part_of(view, column_.type, done, rows - done), rows - done);
}

void ColumnEncoder::add_piece(const ColumnView& view, size_t rows) {
  constexpr size_t page_bytes = size_t{256} << 10;
  const size_t bitmap = (rows + 7) / 8;
  char* validity = validity_.reserve(bitmap);
  view.nulls == 0 ? std::memset(validity, 0xFF, bitmap) : std::memcpy(validity, view.validity, bitmap);
  validity_.end_at(validity + bitmap);
  rows_ += rows;
  values_ += rows - view.nulls;
  chunk_.bounds.nulls += view.nulls;
  if (dictionary_) {
    add_indexes(view, rows);
    if (values_ >= sampled_values && !is_dictionary_worthwhile()) give_up_dictionary();
  } else {
    chunk_.bounds.widen(column_.type, view, rows);
    add_plain(view, rows);
  }
  if (!dictionary_ && data_.size() >= page_bytes) write_data_page(PageEncoding::plain);
}

void ColumnEncoder::add_indexes(const ColumnView& view, size_t rows) {
  char* at = data_.reserve(rows * sizeof(uint16_t));
  const auto add_all = [&, &dictionary = *dictionary_](const auto& value_at) {
    for_each_valid_row(view, rows, [&](size_t row) __attribute__((always_inline)) {
      const uint16_t index = dictionary.index_of(value_at(row));
      std::memcpy(std::exchange(at, at + sizeof index), &index, sizeof index);
      return true;
    });
  };
  if (is_text(column_.type)) {
    add_all([&](size_t row) { return text_at(view, row); });
  } else {
    add_all([&](size_t row) { return eight_bytes_at(view, row); });
  }
  data_.end_at(at);
}

bool ColumnEncoder::is_dictionary_worthwhile() const {
  constexpr size_t most_bytes = size_t{1} << 20;
  const size_t entries = dictionary_->size();
  if (entries > Dictionary::most_entries - most_rows_at_once || dictionary_->bytes() > most_bytes) return false;
  if (2 * entries <= values_) return true;
  // Among n values drawn from d different ones, about n² / 2d are repeats.
  const size_t repeats = values_ - entries;
  return repeats > 2 && values_ * values_ / (2 * repeats) < expected_rows_ * values_ / rows_ / 3;
}

void ColumnEncoder::give_up_dictionary() {
  const ColumnView entries = dictionary_->view();
  chunk_.bounds.widen(column_.type, entries, dictionary_->size());
  const Buffer indexes = std::exchange(data_, {});
  for (size_t at = 0; at < values_; ++at) {
    const std::string_view value = text_at(entries, read_as<uint16_t>(indexes.data() + at * sizeof(uint16_t)));
    is_text(column_.type) ? append_text(value, data_) : data_.append_padded(value);
  }
  dictionary_.reset();
}

void ColumnEncoder::add_plain(const ColumnView& view, size_t rows) {
  const ColumnType& type = column_.type;
  if (width_of(type) == 8 && view.nulls == 0) return data_.append({view.values, 8 * rows});
  const auto add_all = [&](const auto& add_row) {
    for_each_valid_row(view, rows, [&](size_t row) {
      add_row(row);
      return true;
    });
  };
  if (is_text(type)) return add_all([&](size_t row) { append_text(text_at(view, row), data_); });
  if (width_of(type) == 8) return add_all([&](size_t row) { data_.append(eight_bytes_at(view, row)); });
  if (type.base == ColumnType::Base::boolean)
    return add_all([&](size_t row) { data_.append(is_set(view.values, row) ? '\1' : '\0'); });
  int64_t scratch = 0;
  add_all([&](size_t row) { append_physical(type, value_at(view, type, row, scratch), data_); });
}

void ColumnEncoder::write_dictionary() {
  const ColumnView entries = dictionary_->view();
  chunk_.bounds.widen(column_.type, entries, dictionary_->size());
  Buffer indexes = std::exchange(data_, {});
  add_plain(entries, dictionary_->size());
  write_page(data_.view(), dictionary_->size(), std::nullopt);
  chunk_.dictionary_size = pages_.size();
  data_ = std::move(indexes);
}

void ColumnEncoder::write_data_page(PageEncoding encoding) {
  thread_local Buffer body;
  body.recycle();
  if (!column_.required) {
    body.append(bytes_of(uint32_t{0}));
    if (values_ == 0 || values_ == rows_) {
      append_repeats(values_ != 0 ? 1 : 0, rows_, body);
    } else {
      start_packed_run(rows_, body);
      body.append(validity_.view());
    }
    const auto size = static_cast<uint32_t>(body.size() - sizeof(uint32_t));
    std::memcpy(body.data(), &size, sizeof size);
  }
  if (encoding == PageEncoding::dictionary) {
    const auto bits = static_cast<unsigned>(std::bit_width(dictionary_->size() - 1));
    body.append(static_cast<char>(std::max(bits, 1U)));
    if (bits == 0) {
      append_repeats(0, values_, body);
    } else {
      start_packed_run(values_, body);
      append_packed<uint16_t>(data_.data(), values_, bits, body);
    }
  } else if (column_.type.base == ColumnType::Base::boolean) {
    append_packed<uint8_t>(data_.data(), values_, 1, body);
  } else {
    body.append(data_.view());
  }
  write_page(body.view(), rows_, encoding);
  rows_ = values_ = 0;
  validity_.clear();
  data_.clear();
}

void ColumnEncoder::write_page(std::string_view body, size_t values, std::optional<PageEncoding> data_encoding) {
  enum : uint8_t { data_page = 0, dictionary_page = 2 };
  const std::string_view packed = compressed(body, compression_);
  const size_t start = pages_.size();
  ThriftWriter header(pages_);
  header.fields([&] {
    header.i32(1, data_encoding ? data_page : dictionary_page);
    header.i32(2, body.size());
    header.i32(3, packed.size());
    header.structure(data_encoding ? 5 : 7, [&] {
      header.i32(1, values);
      header.i32(2, data_encoding.value_or(PageEncoding::plain));
      if (!data_encoding) return;
      header.i32(3, PageEncoding::run_length);
      header.i32(4, PageEncoding::run_length);
    });
  });
  chunk_.uncompressed_size += pages_.size() - start + body.size();
  pages_.append(packed);
}

ColumnChunk ColumnEncoder::finish(Buffer& out) {
  if (dictionary_ && (values_ == 0 || 2 * dictionary_->size() > values_)) give_up_dictionary();
  if (dictionary_) write_dictionary();
  if (rows_ != 0) write_data_page(dictionary_ ? PageEncoding::dictionary : PageEncoding::plain);
  out.append(pages_.view());
  chunk_.size = std::exchange(pages_, {}).size();
  return std::move(chunk_);
}

}  // namespace distributary
