#include "stages/archive/line_reader.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "stages/archive/in_order_reader.h"

namespace distributary {
namespace {

class LineReader final : public InOrderReader {
 public:
  using InOrderReader::InOrderReader;

 private:
  void hand_over(Chunk& chunk) override {
    find_whole_lines();
    if (whole_lines_ == 0) return;
    std::swap(chunk.text, text_);
    text_.append(chunk.text.view().substr(whole_lines_));
    searched_ = text_.size();
    chunk.text.end_at(chunk.text.data() + std::exchange(whole_lines_, 0));
  }

  void fill(TextStream::Deadline deadline) override {
    while (!stream.ended() && (whole_lines_ == 0 || text_.size() < chunk_bytes)) {
      const size_t unfinished = text_.size() - whole_lines_;
      if (unfinished > max_line_bytes) throw line_too_long();
      const size_t wanted = text_.size() < chunk_bytes ? chunk_bytes - text_.size() : chunk_bytes;
      const bool got_some = stream.read(text_, std::min(wanted, max_line_bytes + 1 - unfinished), deadline);
      if (stream.ended() && text_.size() != 0 && text_.view().back() != '\n') text_.append('\n');
      find_whole_lines();
      if (!got_some || std::chrono::steady_clock::now() >= deadline) return;
    }
  }

  void find_whole_lines() {
    const void* newline = memrchr(text_.data() + searched_, '\n', text_.size() - searched_);
    if (newline != nullptr) whole_lines_ = static_cast<size_t>(static_cast<const char*>(newline) - text_.data()) + 1;
    searched_ = text_.size();
  }

  Buffer text_;
  size_t searched_ = 0;
  size_t whole_lines_ = 0;  // How much of text_ they take.
};

}  // namespace

std::unique_ptr<FileReader> make_line_reader(std::unique_ptr<ByteStream> bytes, size_t chunk_bytes) {
  return std::make_unique<LineReader>(std::move(bytes), chunk_bytes);
}

}  // namespace distributary
