// Lays out one column of one row group as Parquet pages: a dictionary and its indexes if values repeat, or else the
// plain values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "engine/formats/parquet/bounds.h"
#include "engine/formats/parquet/compression.h"
#include "engine/formats/parquet/dictionary.h"
#include "engine/table/table.h"

namespace distributary {

enum class PageEncoding : uint8_t { plain = 0, run_length = 3, dictionary = 8 };

// What the footer says of a column's pages.
struct ColumnChunk {
  size_t size = 0;
  size_t uncompressed_size = 0;
  size_t dictionary_size = 0;  // Of its page, which comes first; zero for none.
  ColumnBounds bounds = {};
};

class ColumnEncoder {
 public:
  static constexpr size_t most_rows_at_once = 8192;

  // `rows` is how many will come in all.
  ColumnEncoder(const Column& column, Compression compression, size_t rows);

  // Each call but the last has a multiple of 64 rows.
  void add(const ColumnView& view, size_t rows);
  ColumnChunk finish(Buffer& out);

 private:
  void add_piece(const ColumnView& view, size_t rows);
  void add_indexes(const ColumnView& view, size_t rows);
  [[nodiscard]] bool is_dictionary_worthwhile() const;
  void give_up_dictionary();
  void add_plain(const ColumnView& view, size_t rows);
  void write_dictionary();
  void write_data_page(PageEncoding encoding);
  void write_page(std::string_view body, size_t values, std::optional<PageEncoding> data_encoding);

  const Column& column_;
  Compression compression_;
  size_t expected_rows_;
  std::unique_ptr<Dictionary> dictionary_;  // Null once it is given up.
  // The open page.
  size_t rows_ = 0;
  size_t values_ = 0;
  Buffer validity_;
  Buffer data_;  // Plain values, or else indexes of 16 bits.

  Buffer pages_;
  ColumnChunk chunk_;
};

}  // namespace distributary
