#include "stages/archive/stream_reader.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "engine/stage/source.h"

namespace distributary {
namespace {

constexpr size_t stored_block = size_t{128} << 10;

}  // namespace

StreamReader::StreamReader(File file, size_t chunk_bytes)
    : file_(std::move(file)), input_(std::make_shared<Input>(file_.name())), chunk_bytes_(chunk_bytes) {
  file_.widen_pipe();
}

bool StreamReader::next(Chunk& chunk) {
  if (text_ended_) return false;
  try {
    fill(std::chrono::steady_clock::now() + Source::patience);
  } catch (const Error& error) {
    chunk.read_failure = error;
    text_ended_ = true;
  }
  chunk.input = input_;
  chunk.input_bytes = std::exchange(bytes_read_, 0);
  if (whole_lines_ != 0) {
    std::swap(chunk.text, text_);
    text_.append(chunk.text.view().substr(whole_lines_));
    chunk.text.end_at(chunk.text.data() + std::exchange(whole_lines_, 0));
  }
  return true;
}

void StreamReader::fill(Deadline deadline) {
  const auto find_whole_lines = [this](size_t searched) {
    const void* newline = memrchr(text_.data() + searched, '\n', text_.size() - searched);
    if (newline != nullptr) whole_lines_ = static_cast<size_t>(static_cast<const char*>(newline) - text_.data()) + 1;
  };
  while (!text_ended_ && (whole_lines_ == 0 || text_.size() < chunk_bytes_)) {
    const size_t searched = text_.size();
    const size_t unfinished = searched - whole_lines_;
    if (unfinished > max_line_bytes) throw line_too_long();
    const size_t room =
        std::min(searched < chunk_bytes_ ? chunk_bytes_ - searched : chunk_bytes_, max_line_bytes + 1 - unfinished);
    bool got_some = false;
    try {
      if (!format_known_) {
        got_some = read_magic(deadline);
      } else if (decoder_) {
        got_some = decode_some(deadline, room);
      } else {
        got_some = read_some(deadline, text_, room);
        text_ended_ = file_ended_;
      }
    } catch (const Error&) {
      find_whole_lines(searched);
      throw;
    }
    if (text_ended_ && text_.size() != 0 && text_.view().back() != '\n') text_.append('\n');
    find_whole_lines(searched);
    if (!got_some || std::chrono::steady_clock::now() >= deadline) return;
  }
}

bool StreamReader::read_magic(Deadline deadline) {
  if (!read_some(deadline, stored_, Decoder::magic_size - stored_.size())) return false;
  if (stored_.size() < Decoder::magic_size && !file_ended_) return true;
  format_known_ = true;
  decoder_ = Decoder::for_magic(stored_.view());
  if (decoder_) {
    undecoded_ = stored_.view();
  } else {
    text_.append(stored_.view());
  }
  return true;
}

bool StreamReader::decode_some(Deadline deadline, size_t room) {
  const size_t size_before = text_.size();
  const size_t undecoded_before = undecoded_.size();
  decoder_->decode(undecoded_, text_, room);
  if (text_.size() != size_before || undecoded_.size() != undecoded_before || !undecoded_.empty()) return true;
  if (file_ended_) {
    decoder_->finish();
    text_ended_ = true;
    return true;
  }
  stored_.clear();
  const bool got_some = read_some(deadline, stored_, stored_block);
  undecoded_ = stored_.view();
  return got_some;
}

bool StreamReader::read_some(Deadline deadline, Buffer& into, size_t room) {
  if (file_ended_) return true;
  if (!file_.readable_by(deadline)) return false;
  const size_t count = file_.read(into.reserve(room), room);
  into.end_at(into.end() + count);
  bytes_read_ += count;
  file_ended_ = count == 0;
  return true;
}

}  // namespace distributary
