#include "stages/archive/clipped_reader.h"

#include <algorithm>
#include <utility>

namespace distributary {
namespace {

class ClippedReader final : public FileReader {
 public:
  ClippedReader(std::unique_ptr<FileReader> reader, Range part) : reader_(std::move(reader)), part_(part) {}

  bool next(Chunk& chunk) override {
    if (offset_ >= part_.end || !reader_->next(chunk)) return false;
    const uint64_t first = std::exchange(offset_, offset_ + chunk.text.size());
    if (offset_ >= part_.end) {
      chunk.text.end_at(chunk.text.data() + (part_.end - first));
      chunk.text.append('\n');
      chunk.read_failure.reset();
    }
    if (first < part_.begin) {
      chunk.start = std::min(part_.begin - first, chunk.text.size());
      const auto lines = std::ranges::count(chunk.text.view().substr(0, chunk.start), '\n');
      if (!chunk.input_lines.empty())
        chunk.input_lines.erase(chunk.input_lines.begin(), chunk.input_lines.begin() + lines);
    }
    return true;
  }

 private:
  std::unique_ptr<FileReader> reader_;
  Range part_;
  uint64_t offset_ = 0;
};

}  // namespace

std::unique_ptr<FileReader> clipped(std::unique_ptr<FileReader> reader, Range part) {
  if (part.begin == 0 && part.end == UINT64_MAX) return reader;
  return std::make_unique<ClippedReader>(std::move(reader), part);
}

}  // namespace distributary
