// The inside of a Pipeline.
#pragma once

#include <string>
#include <vector>

#include "distributary/pipeline.h"
#include "engine/base/options.h"

namespace distributary {

// It is as visible as its declaration, but its members' types are not.
struct [[gnu::visibility("default")]] Pipeline::Definition {
  Setting settings;
  CustomStages custom = {};
  std::vector<std::string> files = {};  // That the settings came from.
};

}  // namespace distributary
