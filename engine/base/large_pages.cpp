#include "engine/base/large_pages.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>
#include <utility>

#include "engine/base/buffer.h"

namespace distributary {

char* LargePages::take(size_t size) {
  constexpr size_t first_block = size_t{1} << 20;  // Less than a huge page, which a small batch should not pay for.
  constexpr size_t usual_block = size_t{32} << 20;
  for (; current_ < blocks_.size() && used_ + size + padding > blocks_[current_].size; used_ = 0) ++current_;
  if (current_ == blocks_.size()) {
    const size_t mapped = std::max(size + padding, blocks_.empty() ? first_block : usual_block);
    void* block = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) throw std::bad_alloc();
    blocks_.push_back({{static_cast<char*>(block), [mapped](char* start) { munmap(start, mapped); }}, mapped});
    madvise(block, mapped, MADV_HUGEPAGE);
  }
  return blocks_[current_].start.get() + std::exchange(used_, used_ + size);
}

char* LargePages::copy(std::string_view bytes) {
  char* room = take(bytes.size());
  std::ranges::copy(bytes, room);
  return room;
}

std::shared_ptr<char> LargePages::share(size_t size) {
  char* room = take(size);
  return {blocks_[current_].start, room};
}

void LargePages::rewind() { current_ = used_ = 0; }

}  // namespace distributary
