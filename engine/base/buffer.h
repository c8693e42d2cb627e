#pragma once

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string_view>

namespace distributary {

// Every Buffer and Arena has this many spare bytes past its text, so scanning and copying can work in whole vectors.
inline constexpr size_t padding = 64;

// Copies `text` and returns the end of the copy. Both ends must be padded.
inline char* copy_padded(char* to, std::string_view text) {
  constexpr size_t block = 32;
  std::memcpy(to, text.data(), block);
  if (text.size() > block) [[unlikely]] {
    std::memcpy(to + block, text.data() + block, block);
    if (text.size() > 2 * block) std::memcpy(to + 2 * block, text.data() + 2 * block, text.size() - 2 * block);
  }
  return to + text.size();
}

// Growable, padded bytes. Unlike std::string it can be written to before its size is known.
class Buffer {
 public:
  Buffer() { grow(0); }

  [[nodiscard]] char* data() const { return bytes_.get(); }
  [[nodiscard]] char* end() const { return data() + size_; }
  [[nodiscard]] char* limit() const { return data() + capacity_; }
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] std::string_view view() const { return {data(), size_}; }

  // Returns room for `count` more bytes; say how many were used with end_at().
  char* reserve(size_t count) {
    if (size_ + count > capacity_) [[unlikely]]
      grow(count);
    return end();
  }
  void end_at(const char* end) { size_ = static_cast<size_t>(end - data()); }

  void append(std::string_view text) {
    std::memcpy(reserve(text.size()), text.data(), text.size());
    size_ += text.size();
  }
  void append_padded(std::string_view text) { end_at(copy_padded(reserve(text.size()), text)); }
  void append(char byte) {
    *reserve(1) = byte;
    ++size_;
  }

  void clear() { size_ = 0; }
  // Clears, and gives back the memory that one unusually long line took.
  void recycle();

 private:
  struct Free {
    void operator()(char* bytes) const { std::free(bytes); }
  };

  void grow(size_t count);

  std::unique_ptr<char, Free> bytes_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace distributary
