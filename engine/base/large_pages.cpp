#include "engine/base/large_pages.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>

#include "engine/base/buffer.h"

namespace distributary {

const char* LargePages::copy(std::string_view bytes) {
  constexpr size_t first_block = size_t{1} << 20;  // Less than a huge page, which a small batch should not pay for.
  constexpr size_t usual_block = size_t{32} << 20;
  if (bytes.size() + padding > room_) {
    const size_t size = std::max(bytes.size() + padding, blocks_.empty() ? first_block : usual_block);
    void* block = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) throw std::bad_alloc();
    blocks_.emplace_back(block, [size](void* mapped) { munmap(mapped, size); });
    madvise(block, size, MADV_HUGEPAGE);
    next_ = static_cast<char*>(block);
    room_ = size;
  }
  const char* copied = next_;
  next_ = std::ranges::copy(bytes, next_).out;
  room_ -= bytes.size();
  return copied;
}

}  // namespace distributary
