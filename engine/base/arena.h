#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <string_view>
#include <type_traits>
#include <vector>

#include "engine/base/buffer.h"

namespace distributary {

// Padded text that stays where it is until clear().
class Arena {
 public:
  // Returns room for up to `count` bytes; keep() then says how many were used.
  char* reserve(size_t count) {
    if (count > static_cast<size_t>(limit_ - next_)) [[unlikely]]
      add_block(count);
    return next_;
  }

  std::string_view keep(char* end) {
    const std::string_view text(next_, static_cast<size_t>(end - next_));
    next_ = end;
    return text;
  }

  std::string_view copy(std::string_view text) {
    return keep(std::copy(text.begin(), text.end(), reserve(text.size() + 1)));
  }

  void* allocate(size_t bytes, size_t alignment) {
    size_t room = bytes + alignment;
    void* place = reserve(room);
    std::align(alignment, bytes, place, room);
    keep(static_cast<char*>(place) + bytes);
    return place;
  }

  // Stores `object` with `text` straight after it. The object is never destroyed.
  template <class Object>
  Object* create(const Object& object, std::string_view text) {
    static_assert(std::is_trivially_destructible_v<Object>);
    void* place = allocate(sizeof(Object) + text.size(), alignof(Object));
    text.copy(static_cast<char*>(place) + sizeof(Object), text.size());
    return new (place) Object(object);
  }

  // Keeps the last block, so the steady state allocates nothing.
  void clear() {
    if (!full_blocks_.empty()) [[unlikely]]
      full_blocks_.clear();
    next_ = block_.get();
  }

 private:
  using Block = std::unique_ptr<char[]>;

  void add_block(size_t count) {
    constexpr size_t largest_usual_block = size_t{64} << 10;
    const auto previous = static_cast<size_t>(limit_ - block_.get());
    const size_t size = std::max(count, std::clamp(2 * previous, size_t{256}, largest_usual_block));
    if (block_) full_blocks_.push_back(std::move(block_));
    block_ = std::make_unique_for_overwrite<char[]>(size + padding);
    next_ = block_.get();
    limit_ = next_ + size;
  }

  char* next_ = nullptr;
  char* limit_ = nullptr;
  Block block_;
  std::vector<Block> full_blocks_;
};

}  // namespace distributary
