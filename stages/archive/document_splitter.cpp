#include "stages/archive/document_splitter.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "distributary/error.h"
#include "engine/base/limits.h"
#include "engine/json/scanner.h"
#include "engine/json/vector16.h"

namespace distributary {
namespace {

bool is_punctuation(char byte) { return is_in("{}[],:", byte); }

[[noreturn]] void refuse(std::string_view expected) {
  throw Error::data({fmt::format("invalid JSON: expected {}", expected),
                     "correct the file; input.format json takes objects, or arrays of objects"});
}

}  // namespace

void DocumentSplitter::add(std::string_view block) {
  for (const char* at = block.begin(); at != block.end();) {
    at = !in_record_ ? between_records(at) : in_indent_ ? after_line_break(at) : within_record(at, block.end());
  }
  if (text_.size() - whole_ > max_line_bytes) {
    throw Error::data({fmt::format("the record is longer than the limit of {} MiB", max_line_bytes >> 20),
                       "check that its brackets close, and that the file is not one object around all the records"});
  }
}

const char* DocumentSplitter::between_records(const char* at) {
  const char byte = *at;
  if (byte == '\n') ++line_;
  if (byte == '\n' || is_blank(byte) || (place_ == Place::outside && is_in("\xEF\xBB\xBF", byte))) return at + 1;
  if (byte == '\0' || byte == '\xFF' || byte == '\xFE')
    throw Error::data({"the text is UTF-16, and JSON must be UTF-8", "convert it: iconv -f UTF-16 -t UTF-8 FILE"});
  if (place_ == Place::after_element) {
    if (byte != ',' && byte != ']') refuse("',' or ']'");
    place_ = byte == ',' ? Place::after_comma : Place::outside;
  } else if (place_ == Place::outside && byte == '[') {
    place_ = Place::array_start;
  } else if (place_ == Place::array_start && byte == ']') {
    place_ = Place::outside;
  } else if (is_in(",:]}", byte)) {
    refuse("a record");
  } else {
    start_record();
    return at;
  }
  return at + 1;
}

const char* DocumentSplitter::within_record(const char* at, const char* end) {
  const char* const start = at;
  const auto take_to = [&](const char* stop) {
    text_.append({start, stop});
    return stop;
  };
  if (std::exchange(after_backslash_, false) && *at != '\n') ++at;
  for (const char* escaped = nullptr; at < end; at += 32) {
    uint32_t stops = bits_of32(at, [](Vector16 bytes) {
      const Vector16 folded = bytes | 0x20;  // Square brackets become curly ones.
      return (bytes == '"') | (bytes == '\\') | (bytes == '\n') | (folded == '{') | (folded == '}');
    });
    // A record that is no container is a bad one, but must end where it does.
    if (depth_ == 0) stops |= bits_of32(at, [](Vector16 bytes) { return bytes == ','; });
    for (; stops != 0; stops &= stops - 1) {
      const char* stop = at + std::countr_zero(stops);
      if (stop >= end) break;
      const char byte = *stop;
      if (byte == '\n' && in_string_) refuse("the string to end on its line");
      if (in_string_) {
        if (stop == escaped) continue;
        in_string_ = byte != '"';
        if (byte == '\\') escaped = stop + 1;
        after_backslash_ = escaped == end;
      } else if (byte == '"') {
        in_string_ = true;
      } else if (byte == '{' || byte == '[') {
        ++depth_;
      } else if (depth_ == 0 ? byte != '\\' : (byte == '}' || byte == ']') && depth_ == 1) {
        const char* next = take_to(stop + std::exchange(depth_, 0));
        end_record();
        return next;
      } else if (byte == '}' || byte == ']') {
        --depth_;
      } else if (byte == '\n') {
        in_indent_ = true;
        return take_to(stop);
      }
    }
  }
  return take_to(end);
}

const char* DocumentSplitter::after_line_break(const char* at) {
  if (*at == '\n') ++line_;
  if (*at == '\n' || is_blank(*at)) return at + 1;
  in_indent_ = false;
  while (is_blank(text_.view().back())) text_.end_at(text_.end() - 1);
  // Otherwise two values with no comma between them could become one.
  if (!is_punctuation(text_.view().back()) && !is_punctuation(*at)) text_.append(' ');
  return at;
}

void DocumentSplitter::start_record() {
  in_record_ = true;
  starts_.push_back(line_);
}

void DocumentSplitter::end_record() {
  in_record_ = false;
  text_.append('\n');
  whole_ = text_.size();
  if (place_ != Place::outside) place_ = Place::after_element;
}

void DocumentSplitter::finish() {
  if (in_record_ && depth_ == 0 && !in_string_) end_record();
  if (!in_record_ && place_ == Place::outside) return;
  throw Error::data(
      {fmt::format("invalid JSON: the file ends before {} does", in_record_ ? "this record" : "its array"),
       "restore it from a complete copy"});
}

void DocumentSplitter::hand_over(Buffer& text, std::vector<uint64_t>& input_lines) {
  input_lines = std::exchange(starts_, {});
  in_record_ ? starts_.push_back(input_lines.back()) : input_lines.push_back(line_);
  if (whole_ == 0) return;
  std::swap(text, text_);
  text_.append(text.view().substr(whole_));
  text.end_at(text.data() + std::exchange(whole_, 0));
}

}  // namespace distributary
