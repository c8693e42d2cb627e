// An open file descriptor. Every failure is thrown as an Error that names the file.
#pragma once

#include <sys/stat.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace distributary {

class File {
 public:
  // Errors call the file `name`, or else `path`.
  File(const std::string& path, int flags, mode_t mode = 0666, const std::string& name = {});
  // A second handle on a descriptor such as stdin, which stays open.
  static File borrow(int descriptor, std::string name);
  static File adopt(int descriptor, std::string name) { return {descriptor, std::move(name)}; }
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] struct stat status() const;

  // Whether a read would return without waiting past `deadline`.
  [[nodiscard]] bool readable_by(std::chrono::steady_clock::time_point deadline) const;
  // Zero only at the end of the file.
  size_t read(char* into, size_t count) const;
  // Fewer than `count` only at the end of the file.
  size_t read_at(uint64_t offset, char* into, size_t count) const;
  [[nodiscard]] std::string read_all(size_t max_bytes = SIZE_MAX) const;
  void write(std::string_view bytes) const;
  void write(std::span<const std::string_view> pieces) const;
  void sync() const;
  // Lets a pipe hold more, so that the two programs wake each other less often.
  void widen_pipe() const;
  // Some file systems only report a failed write here.
  void close();

 private:
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}

  int descriptor_;
  std::string name_;
};

// The whole of a file that configures the run, so that failing to read it is a configuration Error.
[[nodiscard]] std::string read_settings_text(const std::string& path, size_t max_bytes);

// A file in TMPDIR that has no name, and that only its owner may read.
[[nodiscard]] File temporary_file();

// Makes the folder that `path` is in, and those above it.
void make_parent_folders(const std::string& path);

}  // namespace distributary
