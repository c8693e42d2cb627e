#include "stages/archive/byte_stream.h"

#include <utility>

namespace distributary {
namespace {

class FileStream final : public ByteStream {
 public:
  explicit FileStream(File file) : file_(std::move(file)) { file_.widen_pipe(); }

  [[nodiscard]] const std::string& name() const override { return file_.name(); }
  [[nodiscard]] bool readable_by(std::chrono::steady_clock::time_point deadline) override {
    return file_.readable_by(deadline);
  }
  size_t read(char* into, size_t count) override { return file_.read(into, count); }

 private:
  File file_;
};

}  // namespace

std::unique_ptr<ByteStream> stream_file(File file) { return std::make_unique<FileStream>(std::move(file)); }

}  // namespace distributary
