// The inside of a Pipeline.
#pragma once

#include <string>
#include <vector>

#include "distributary/pipeline.h"
#include "engine/base/options.h"

namespace distributary {

struct [[gnu::visibility("hidden")]] Pipeline::Definition {
  Setting settings;
  CustomStages custom = {};
  std::vector<std::string> files = {};  // That the settings came from.
};

}  // namespace distributary
