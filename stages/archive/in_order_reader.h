// What the readers of a TextStream share: a chunk is due within Source::patience, and a failure follows the good text.
#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <utility>

#include "engine/stage/source.h"
#include "stages/archive/file_reader.h"
#include "stages/archive/text_stream.h"

namespace distributary {

class InOrderReader : public FileReader {
 public:
  InOrderReader(std::unique_ptr<ByteStream> bytes, size_t the_chunk_bytes)
      : input_(std::make_shared<Input>(bytes->name())), stream(std::move(bytes)), chunk_bytes(the_chunk_bytes) {}

  bool next(Chunk& chunk) final {
    if (failed_ || stream.ended()) return false;
    try {
      fill(std::chrono::steady_clock::now() + Source::patience);
    } catch (const Error& error) {
      chunk.read_failure = error;
      failed_ = true;
    }
    chunk.input = input_;
    chunk.input_bytes = stream.take_bytes_read();
    hand_over(chunk);
    return true;
  }

 private:
  virtual void fill(TextStream::Deadline deadline) = 0;
  virtual void hand_over(Chunk& chunk) = 0;

  std::shared_ptr<Input> input_;
  bool failed_ = false;

 protected:
  TextStream stream;
  const size_t chunk_bytes;
};

}  // namespace distributary
