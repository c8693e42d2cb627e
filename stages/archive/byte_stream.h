// Bytes as they are stored, read in order.
#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "engine/io/file.h"

namespace distributary {

// Each function is as File's of the same name.
class ByteStream {
 public:
  virtual ~ByteStream() = default;

  [[nodiscard]] virtual const std::string& name() const = 0;
  [[nodiscard]] virtual bool readable_by(std::chrono::steady_clock::time_point deadline) = 0;
  virtual size_t read(char* into, size_t count) = 0;
};

[[nodiscard]] std::unique_ptr<ByteStream> stream_file(File file);
[[nodiscard]] std::unique_ptr<ByteStream> stream_memory(std::string_view bytes, std::string name);

}  // namespace distributary
