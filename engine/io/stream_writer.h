// Writes a stream of bytes to a function, or to an OutputFile, compressed if the path ends in `.gz` or `.zst`.
//
// Compression works on blocks of a fixed size, each a gzip member or zstd frame of its own. So blocks are compressed
// in parallel, and the file's bytes do not depend on how the stream was handed in.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/base/arena.h"
#include "engine/base/buffer.h"
#include "engine/io/output_file.h"

namespace distributary {

class StreamWriter {
 public:
  using Receiver = std::function<void(std::string_view)>;

  explicit StreamWriter(const std::string& path);
  // It is given whole lines.
  explicit StreamWriter(Receiver receiver) : receiver_(std::move(receiver)) {}
  StreamWriter(const StreamWriter&) = delete;
  StreamWriter& operator=(const StreamWriter&) = delete;

  void write(std::string_view bytes) { lend(copies_.copy(bytes)); }
  // Writes without copying. The bytes must last until the next flush().
  void lend(std::string_view bytes);
  // Passes on all that was written, unless it waits for its block to fill.
  void flush();
  void commit();

 private:
  using Compress = void (*)(std::string_view block, Buffer& out);

  void compress_pending(bool to_the_end);

  std::unique_ptr<OutputFile> output_;
  Receiver receiver_;
  Compress compress_ = nullptr;
  std::vector<std::string_view> pieces_;
  size_t piece_bytes_ = 0;
  Arena copies_;
  Buffer pending_;  // The pieces joined, for what cannot take them apart.
  std::vector<Buffer> blocks_;
};

}  // namespace distributary
