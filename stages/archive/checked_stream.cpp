#include "stages/archive/checked_stream.h"

#include <unistd.h>

#include <array>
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

void check(std::unique_ptr<ByteStream> bytes) {
  try {
    unpack_and_discard(std::move(bytes));
  } catch (const Decoder::BadEnd&) {  // NOLINT(bugprone-empty-catch): the run meets it, after the good text.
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
    if (const auto again = std::exchange(again_, nullptr); again && Decoder::for_magic({into, count})) check(again());
    return count;
  }

 private:
  std::unique_ptr<ByteStream> bytes_;
  std::function<std::unique_ptr<ByteStream>()> again_;
};

class CheckedPipe final : public ByteStream {
 public:
  explicit CheckedPipe(std::unique_ptr<ByteStream> bytes) : bytes_(std::move(bytes)), name_(bytes_->name()) {}

  [[nodiscard]] const std::string& name() const override { return name_; }

  [[nodiscard]] bool readable_by(std::chrono::steady_clock::time_point deadline) override {
    while (phase_ != Phase::passing) {
      if (!bytes_->readable_by(deadline)) return false;
      phase_ == Phase::magic ? read_magic() : hold_some();
      if (phase_ == Phase::holding && std::chrono::steady_clock::now() >= deadline) return false;
    }
    return !magic_.empty() || bytes_->readable_by(deadline);
  }

  size_t read(char* into, size_t count) override {
    if (magic_.empty()) return bytes_->read(into, count);
    count = magic_.copy(into, count);
    magic_.erase(0, count);
    return count;
  }

 private:
  enum class Phase : uint8_t { magic, holding, passing };

  void read_magic() {
    std::array<char, Decoder::magic_size> block{};
    const size_t count = bytes_->read(block.data(), block.size() - magic_.size());
    magic_.append(block.data(), count);
    if (count != 0 && magic_.size() < block.size()) return;
    phase_ = Decoder::for_magic(magic_) ? Phase::holding : Phase::passing;
    if (phase_ == Phase::holding) (held_ = std::make_shared<File>(temporary_file()))->write(std::exchange(magic_, {}));
  }

  void hold_some() {
    std::array<char, size_t{64} << 10> block;
    if (const size_t count = bytes_->read(block.data(), block.size()); count != 0)
      return held_->write({block.data(), count});
    const auto from_start = [held = held_, name = name_] {
      lseek(held->descriptor(), 0, SEEK_SET);
      return stream_file(File::borrow(held->descriptor(), name));
    };
    check(from_start());
    bytes_ = from_start();
    phase_ = Phase::passing;
  }

  std::unique_ptr<ByteStream> bytes_;
  std::string name_;
  Phase phase_ = Phase::magic;
  std::string magic_;  // Read, and not yet passed on.
  std::shared_ptr<File> held_;
};

}  // namespace

std::unique_ptr<ByteStream> stream_checked_pipe(std::unique_ptr<ByteStream> bytes) {
  return std::make_unique<CheckedPipe>(std::move(bytes));
}

std::unique_ptr<ByteStream> stream_checked(std::unique_ptr<ByteStream> bytes,
                                           std::function<std::unique_ptr<ByteStream>()> again) {
  return std::make_unique<CheckedStream>(std::move(bytes), std::move(again));
}

}  // namespace distributary
