#include "stages/archive/line_reader.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "engine/stage/source.h"
#include "stages/archive/text_stream.h"

namespace distributary {
namespace {

class LineReader final : public FileReader {
 public:
  LineReader(std::unique_ptr<ByteStream> bytes, Input::Reopen reopen, size_t chunk_bytes)
      : input_(std::make_shared<Input>(bytes->name(), std::move(reopen))),
        stream_(std::move(bytes)),
        chunk_bytes_(chunk_bytes) {}

  bool next(Chunk& chunk) override {
    if (failed_ || stream_.ended()) return false;
    try {
      fill(std::chrono::steady_clock::now() + Source::patience);
    } catch (const Error& error) {
      find_whole_lines();
      chunk.read_failure = error;
      failed_ = true;
    }
    chunk.input = input_;
    chunk.input_bytes = stream_.take_bytes_read();
    if (whole_lines_ != 0) {
      std::swap(chunk.text, text_);
      text_.append(chunk.text.view().substr(whole_lines_));
      searched_ = text_.size();
      chunk.text.end_at(chunk.text.data() + std::exchange(whole_lines_, 0));
    }
    return true;
  }

 private:
  void fill(TextStream::Deadline deadline) {
    while (!stream_.ended() && (whole_lines_ == 0 || text_.size() < chunk_bytes_)) {
      const size_t unfinished = text_.size() - whole_lines_;
      if (unfinished > max_line_bytes) throw line_too_long();
      const size_t wanted = text_.size() < chunk_bytes_ ? chunk_bytes_ - text_.size() : chunk_bytes_;
      const bool got_some = stream_.read(text_, std::min(wanted, max_line_bytes + 1 - unfinished), deadline);
      if (stream_.ended() && text_.size() != 0 && text_.view().back() != '\n') text_.append('\n');
      find_whole_lines();
      if (!got_some || std::chrono::steady_clock::now() >= deadline) return;
    }
  }

  void find_whole_lines() {
    const void* newline = memrchr(text_.data() + searched_, '\n', text_.size() - searched_);
    if (newline != nullptr) whole_lines_ = static_cast<size_t>(static_cast<const char*>(newline) - text_.data()) + 1;
    searched_ = text_.size();
  }

  std::shared_ptr<Input> input_;
  TextStream stream_;
  size_t chunk_bytes_;
  Buffer text_;
  size_t searched_ = 0;
  size_t whole_lines_ = 0;  // How much of text_ they take.
  bool failed_ = false;
};

}  // namespace

std::unique_ptr<FileReader> make_line_reader(std::unique_ptr<ByteStream> bytes, Input::Reopen reopen,
                                             size_t chunk_bytes) {
  return std::make_unique<LineReader>(std::move(bytes), std::move(reopen), chunk_bytes);
}

}  // namespace distributary
