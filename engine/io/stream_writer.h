// Writes a stream of bytes to a function, or to an OutputFile, compressed if the path ends in `.gz` or `.zst`.
//
// Compression works on blocks of a fixed size, each a gzip member or zstd frame of its own. So blocks are compressed
// in parallel, and the file's bytes do not depend on how the stream was handed in.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/base/buffer.h"
#include "engine/io/output_file.h"

namespace distributary {

class StreamWriter {
 public:
  using Receiver = std::function<void(std::string_view)>;

  explicit StreamWriter(const std::string& path);
  // What one write() brought is never cut.
  explicit StreamWriter(Receiver receiver) : send_(std::move(receiver)) {}
  StreamWriter(const StreamWriter&) = delete;
  StreamWriter& operator=(const StreamWriter&) = delete;

  void write(std::string_view bytes);
  // Passes on all that was written, unless it waits for its block to fill.
  void flush();
  void commit();

 private:
  using Compress = void (*)(std::string_view block, Buffer& out);

  void compress_pending(bool to_the_end);

  std::optional<OutputFile> output_;
  Receiver send_;
  Compress compress_ = nullptr;
  Buffer pending_;
  std::vector<Buffer> blocks_;
};

}  // namespace distributary
