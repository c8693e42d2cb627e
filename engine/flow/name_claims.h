// Keeps streams from sharing a name by accident. A derived one may not even in another case: targets would merge them.
#pragma once

#include <string>
#include <unordered_map>

#include "engine/stage/stream.h"

namespace distributary {

class NameClaims {
 public:
  // Call once for each stream id. Throws on a clash, naming both sides.
  void claim(const Stream& stream);

 private:
  std::unordered_map<std::string, Stream> by_lower_name_;
  std::unordered_map<std::string, std::string> underived_;  // From name to source.
};

}  // namespace distributary
