// Keeps streams from sharing a name by accident. A derived one may not even in another case: targets would merge them.
#pragma once

#include <memory>
#include <string_view>

#include "engine/base/name_map.h"
#include "engine/stage/stream.h"

namespace distributary {

class NameClaims {
 public:
  // Call once for each stream id. Throws on a clash, naming both sides.
  void claim(const Stream& stream);

 private:
  struct Claim {
    std::string_view name;
    std::string_view source;
    std::shared_ptr<const Origin> origin;
  };

  Arena text_;
  NameMap<Claim> by_lower_name_;
  NameMap<std::string_view> underived_;  // From name to source.
};

}  // namespace distributary
