// Streaming decompression of gzip and zstd, with any number of members or frames.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "distributary/error.h"
#include "engine/base/buffer.h"

namespace distributary {

class Decoder {
 public:
  // The data ends too soon or too late, which casts no doubt on the text before it.
  struct BadEnd : Error {
    explicit BadEnd(const Error& error) : Error(error) {}
  };

  // The first this many bytes tell the format.
  static constexpr size_t magic_size = 4;
  // Null if the bytes are not compressed.
  static std::unique_ptr<Decoder> for_magic(std::string_view first_bytes);

  virtual ~Decoder() = default;

  // Takes from `in` and adds at most `room` bytes to `out`. Throws for corrupt data.
  virtual void decode(std::string_view& in, Buffer& out, size_t room) = 0;
  // Throws if the input may not end here.
  virtual void finish() const = 0;
};

}  // namespace distributary
