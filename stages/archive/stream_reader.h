// Reads what can only be read in order: a pipe, or a compressed file.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "engine/base/buffer.h"
#include "engine/io/file.h"
#include "stages/archive/decoder.h"
#include "stages/archive/file_reader.h"

namespace distributary {

class StreamReader final : public FileReader {
 public:
  StreamReader(File file, size_t chunk_bytes);

  bool next(Chunk& chunk) override;

 private:
  using Deadline = std::chrono::steady_clock::time_point;

  void fill(Deadline deadline);
  // Each returns false if nothing came before the deadline.
  bool read_magic(Deadline deadline);
  bool decode_some(Deadline deadline, size_t room);
  bool read_some(Deadline deadline, Buffer& into, size_t room);

  File file_;
  std::shared_ptr<Input> input_;
  size_t chunk_bytes_;
  bool format_known_ = false;
  std::unique_ptr<Decoder> decoder_;
  Buffer stored_;
  std::string_view undecoded_;  // The part of stored_ that the decoder has yet to take.
  Buffer text_;
  size_t whole_lines_ = 0;  // How much of text_ they take.
  uint64_t bytes_read_ = 0;
  bool file_ended_ = false;
  bool text_ended_ = false;
};

}  // namespace distributary
