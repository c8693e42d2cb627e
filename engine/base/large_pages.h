// Padded bytes that last as long as this does, in memory that the kernel may map in huge pages. Filling hundreds of
// megabytes of ordinary pages spends more time on page faults than on copying.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

namespace distributary {

class LargePages {
 public:
  char* copy(std::string_view bytes);
  // Room that lasts as long as the pointer does, and keeps its whole block. It is as aligned as all earlier sizes are.
  std::shared_ptr<char> share(size_t size);
  // Uses the same memory again.
  void rewind();

 private:
  struct Block {
    std::shared_ptr<char> start;
    size_t size;
  };

  char* take(size_t size);

  std::vector<Block> blocks_;
  size_t current_ = 0;
  size_t used_ = 0;  // Of the current block.
};

}  // namespace distributary
