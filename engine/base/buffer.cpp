#include "engine/base/buffer.h"

#include <algorithm>
#include <new>
#include <tuple>

namespace distributary {

void Buffer::grow(size_t count) {
  const size_t capacity = std::max(size_ + count, capacity_ + capacity_ / 2);
  // realloc moves a large block by remapping it, so a very long line is never held twice.
  char* grown = static_cast<char*>(std::realloc(bytes_.get(), capacity + padding));
  if (grown == nullptr) throw std::bad_alloc();
  std::ignore = bytes_.release();
  bytes_.reset(grown);
  capacity_ = capacity;
}

void Buffer::recycle() {
  constexpr size_t usual_capacity = size_t{8} << 20;
  if (capacity_ > usual_capacity) *this = Buffer();
  clear();
}

}  // namespace distributary
