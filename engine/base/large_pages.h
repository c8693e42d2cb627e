// Padded copies that last as long as this does, in memory that the kernel may map in huge pages. Filling hundreds of
// megabytes of ordinary pages spends more time on page faults than on copying.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

namespace distributary {

class LargePages {
 public:
  const char* copy(std::string_view bytes);

 private:
  std::vector<std::shared_ptr<void>> blocks_;
  char* next_ = nullptr;
  size_t room_ = 0;
};

}  // namespace distributary
