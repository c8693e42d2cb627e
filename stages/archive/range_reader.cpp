#include "stages/archive/range_reader.h"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace distributary {
namespace {

class PlainFile final : public Input {
 public:
  PlainFile(File file, Range part) : Input(file.name()), file_(std::move(file)), part_(part) {}

  void load(Chunk& chunk, Range range) const override {
    try {
      load_lines(chunk, range);
    } catch (const Error&) {
      const size_t last_newline = chunk.text.view().rfind('\n');
      chunk.text.end_at(chunk.text.data() + last_newline + 1);  // npos + 1 is zero.
      chunk.start = std::min(chunk.start, chunk.text.size());
      throw;
    }
  }

 private:
  void load_lines(Chunk& chunk, Range range) const {
    constexpr size_t usual_overhang = 4096;
    constexpr size_t cache_line = 64;
    Buffer& text = chunk.text;
    // The byte before the range tells whether a line starts exactly at its first.
    const uint64_t first = range.begin == part_.begin ? range.begin : range.begin - 1;
    const size_t wanted = range.end - first + usual_overhang;
    // The kernel copies up to four times faster when both ends lie alike within a cache line.
    const size_t skew = (first - reinterpret_cast<uintptr_t>(text.reserve(cache_line + wanted))) % cache_line;
    text.end_at(std::fill_n(text.data(), skew, '\n'));
    chunk.start = skew;
    const uint64_t base = first - skew;  // The file offset that text[0] would have; it may wrap around.
    const size_t last_owned = range.end - 1 - base;
    read_more(text, base, wanted);
    if (range.begin != part_.begin) {
      const size_t newline = text.view().substr(0, last_owned).find('\n', skew);
      if (newline == std::string_view::npos) return text.end_at(text.data() + skew);
      chunk.start = newline + 1;
    }

    const size_t last_line = text.view().substr(0, last_owned).rfind('\n') + 1;
    size_t newline = text.view().find('\n', last_owned);
    while (newline == std::string_view::npos && text.size() - last_line <= max_line_bytes) {
      const size_t searched = text.size();
      if (base + searched == part_.end)
        text.append('\n');
      else
        read_more(text, base, std::clamp(searched - last_line, 4 * usual_overhang, size_t{16} << 20));
      newline = text.view().find('\n', searched);
    }
    if (newline - last_line > max_line_bytes) {
      text.end_at(text.data() + last_line);
      throw line_too_long();
    }
    text.end_at(text.data() + newline + 1);
  }

  void read_more(Buffer& text, uint64_t base, size_t wanted) const {
    const uint64_t offset = base + text.size();
    const size_t count = std::min<uint64_t>(wanted, part_.end - offset);
    if (file_.read_at(offset, text.reserve(count), count) != count) throw file_shrank();
    text.end_at(text.end() + count);
  }

  File file_;
  Range part_;
};

class RangeReader final : public FileReader {
 public:
  RangeReader(File file, uint64_t size, Range part, size_t chunk_bytes)
      : rest_{std::min(part.begin, size), std::min(part.end, size)},
        file_(std::make_shared<PlainFile>(std::move(file), rest_)),
        chunk_bytes_(chunk_bytes),
        bytes_left_out_(size - (rest_.end - rest_.begin)) {}

  bool next(Chunk& chunk) override {
    if (rest_.begin == rest_.end) return false;
    const uint64_t count = std::min<uint64_t>(chunk_bytes_, rest_.end - rest_.begin);
    chunk.input = file_;
    chunk.input_bytes = count + std::exchange(bytes_left_out_, 0);
    chunk.range = Range{rest_.begin, rest_.begin + count};
    rest_.begin += count;
    return true;
  }

 private:
  Range rest_;
  std::shared_ptr<PlainFile> file_;
  size_t chunk_bytes_;
  uint64_t bytes_left_out_;  // They count as read.
};

}  // namespace

std::unique_ptr<FileReader> make_range_reader(File file, uint64_t size, Range part, size_t chunk_bytes) {
  return std::make_unique<RangeReader>(std::move(file), size, part, chunk_bytes);
}

}  // namespace distributary
