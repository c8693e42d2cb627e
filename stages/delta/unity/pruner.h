#pragma once

#include <functional>
#include <string>
#include <vector>

#include "stages/delta/unity/publisher.h"

namespace distributary::delta {

// Drops the owner's tables of refs that are gone, and the schemas made for them if that empties them.
// Returns the full names of the tables. No file is touched.
std::vector<std::string> prune_unity(const UnityTarget& target,
                                     const std::function<bool(const std::string& ref)>& is_gone);

}  // namespace distributary::delta
