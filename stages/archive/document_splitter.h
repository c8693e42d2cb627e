// Finds the records in JSON text that arrives in blocks, and puts each on a line of its own.
//
// It follows only strings and brackets; workers validate the rest. Line breaks within a record go, with the indentation
// after them. A fault between records is thrown, since no later record can be trusted to start where it seems to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/base/buffer.h"

namespace distributary {

class DocumentSplitter {
 public:
  // `block` must be padded.
  void add(std::string_view block);
  void finish();

  [[nodiscard]] size_t whole_bytes() const { return whole_; }
  // Moves the complete records to `text`, which must be empty. See Piece::input_lines.
  void hand_over(Buffer& text, std::vector<uint64_t>& input_lines);

 private:
  enum class Place : uint8_t { outside, array_start, after_element, after_comma };

  // Each takes some of the text from `at`, and returns where to go on from.
  const char* between_records(const char* at);
  const char* within_record(const char* at, const char* end);
  const char* after_line_break(const char* at);

  void start_record();
  void end_record();

  Buffer text_;
  size_t whole_ = 0;
  std::vector<uint64_t> starts_;  // The line of each record in text_.
  uint64_t line_ = 1;
  Place place_ = Place::outside;
  size_t depth_ = 0;
  bool in_record_ = false;
  bool in_string_ = false;
  bool after_backslash_ = false;
  bool in_indent_ = false;
};

}  // namespace distributary
