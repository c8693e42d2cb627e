// What a run can read. Any of them may hold gzip or zstd.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <variant>

#pragma GCC visibility push(default)
namespace distributary {

// The bytes must last until the run ends.
struct Memory {
  std::string_view bytes;
  std::string name = "memory";  // For messages.
};

// Bytes that one thread pushes, cut anywhere, while a run reads them. It is good for one run; copies are the same pipe.
class Pipe {
 public:
  struct Ends;

  explicit Pipe(std::string name = "pipe");

  // Waits while the run is behind. False means that the run has ended, and will say why.
  [[nodiscard]] bool write(std::string_view bytes) const;
  // Ends the input. If it is incomplete, cancel the run instead, so that the part is not taken for the whole.
  void close() const;

  [[nodiscard]] const Ends& ends() const { return *ends_; }

 private:
  std::shared_ptr<const Ends> ends_;
};

// A string names a file, folder or glob, local or in S3; `-` is stdin.
using InputItem = std::variant<std::string, Memory, Pipe>;

}  // namespace distributary
#pragma GCC visibility pop
