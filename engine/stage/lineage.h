// How a stream came from the input. Tables store theirs, so that later runs can tell which are their own.
#pragma once

#include <string>
#include <vector>

#include "distributary/json.h"
#include "engine/stage/stream.h"

namespace distributary {

struct Lineage {
  struct Split {
    std::string name_template;
    std::string parent;
    std::string name;
  };

  std::string stream;
  std::string source;
  std::vector<Split> splits = {};  // In pipeline order.

  static Lineage of(const Stream& stream);
  static Lineage from(const Json& json);
  [[nodiscard]] Json json() const;
};

}  // namespace distributary
