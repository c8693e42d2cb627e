#include "stages/archive/checked_stream.h"

#include <utility>

#include "engine/base/limits.h"
#include "stages/archive/decoder.h"
#include "stages/archive/text_stream.h"

namespace distributary {
namespace {

void unpack_and_discard(std::unique_ptr<ByteStream> bytes) {
  constexpr size_t block_bytes = size_t{256} << 10;
  TextStream stream(std::move(bytes));
  Buffer text;
  // A run ends at a record past the limit, however much more the file would expand to.
  for (size_t unclosed = 0; !stream.ended() && unclosed <= max_line_bytes; text.clear()) {
    stream.read(text, block_bytes, std::chrono::steady_clock::now() + std::chrono::seconds(1));
    unclosed = text.view().find('}') == std::string_view::npos ? unclosed + text.size() : 0;
  }
}

class CheckedStream final : public ByteStream {
 public:
  CheckedStream(std::unique_ptr<ByteStream> bytes, std::function<std::unique_ptr<ByteStream>()> again)
      : bytes_(std::move(bytes)), again_(std::move(again)) {}

  [[nodiscard]] const std::string& name() const override { return bytes_->name(); }
  [[nodiscard]] bool readable_by(std::chrono::steady_clock::time_point deadline) override {
    return bytes_->readable_by(deadline);
  }
  size_t read(char* into, size_t count) override {
    count = bytes_->read(into, count);
    if (const auto again = std::exchange(again_, nullptr); again && Decoder::for_magic({into, count})) {
      try {
        unpack_and_discard(again());
      } catch (const Decoder::BadEnd&) {  // NOLINT(bugprone-empty-catch): the run meets it, after the good text.
      }
    }
    return count;
  }

 private:
  std::unique_ptr<ByteStream> bytes_;
  std::function<std::unique_ptr<ByteStream>()> again_;
};

}  // namespace

std::unique_ptr<ByteStream> stream_checked(std::unique_ptr<ByteStream> bytes,
                                           std::function<std::unique_ptr<ByteStream>()> again) {
  return std::make_unique<CheckedStream>(std::move(bytes), std::move(again));
}

}  // namespace distributary
