// What earlier loads learnt about the input's streams. It is stored with the tables that each stream feeds.
//
// Threads: the emitter's.
#pragma once

#include <string>

namespace distributary {

class LoadMemory {
 public:
  virtual ~LoadMemory() = default;
  virtual void remember(const std::string& source, const std::string& fact) = 0;
  // The first call looks at every table, which may be slow.
  [[nodiscard]] virtual bool recalls(const std::string& source, const std::string& fact) = 0;
};

}  // namespace distributary
