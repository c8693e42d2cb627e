#include "stages/archive/byte_stream.h"

#include <utility>

#include "stages/archive/file_reader.h"

namespace distributary {
namespace {

class FileStream final : public ByteStream {
 public:
  explicit FileStream(File file) : file_(std::move(file)), first_size_(size()) { file_.widen_pipe(); }

  [[nodiscard]] const std::string& name() const override { return file_.name(); }
  [[nodiscard]] bool readable_by(std::chrono::steady_clock::time_point deadline) override {
    return file_.readable_by(deadline);
  }
  size_t read(char* into, size_t count) override {
    const size_t got = file_.read(into, count);
    if (got == 0 && size() < first_size_) throw file_shrank();
    return got;
  }

 private:
  [[nodiscard]] off_t size() const {
    const struct stat status = file_.status();
    return S_ISREG(status.st_mode) ? status.st_size : 0;
  }

  File file_;
  off_t first_size_;
};

class MemoryStream final : public ByteStream {
 public:
  MemoryStream(std::string_view bytes, std::string name) : rest_(bytes), name_(std::move(name)) {}

  [[nodiscard]] const std::string& name() const override { return name_; }
  [[nodiscard]] bool readable_by(std::chrono::steady_clock::time_point /*deadline*/) override { return true; }
  size_t read(char* into, size_t count) override {
    count = rest_.copy(into, count);
    rest_.remove_prefix(count);
    return count;
  }

 private:
  std::string_view rest_;
  std::string name_;
};

}  // namespace

std::unique_ptr<ByteStream> stream_memory(std::string_view bytes, std::string name) {
  return std::make_unique<MemoryStream>(bytes, std::move(name));
}

std::unique_ptr<ByteStream> stream_file(File file) { return std::make_unique<FileStream>(std::move(file)); }

}  // namespace distributary
