// The text of what can only be read in order: a pipe, a compressed file, or an object in S3.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include "engine/base/buffer.h"
#include "stages/archive/byte_stream.h"
#include "stages/archive/decoder.h"

namespace distributary {

class TextStream {
 public:
  using Deadline = std::chrono::steady_clock::time_point;

  explicit TextStream(std::unique_ptr<ByteStream> bytes) : file_(std::move(bytes)) {}

  // Adds about `room` bytes at most to `text`, perhaps none. Returns false if it waited until the deadline in vain.
  // What it added before a thrown Error is good.
  bool read(Buffer& text, size_t room, Deadline deadline);
  [[nodiscard]] bool ended() const { return text_ended_; }
  // As stored, since the last call.
  uint64_t take_bytes_read() { return std::exchange(bytes_read_, 0); }

 private:
  bool read_magic(Buffer& text, Deadline deadline);
  bool decode_some(Buffer& text, size_t room, Deadline deadline);
  bool read_some(Buffer& into, size_t room, Deadline deadline);

  std::unique_ptr<ByteStream> file_;
  bool format_known_ = false;
  std::unique_ptr<Decoder> decoder_;
  Buffer stored_;
  std::string_view undecoded_;  // The part of stored_ that the decoder has yet to take.
  uint64_t bytes_read_ = 0;
  bool file_ended_ = false;
  bool text_ended_ = false;
};

}  // namespace distributary
