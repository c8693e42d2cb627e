// Selection by Meltano's patterns, such as `orders.*` and `!orders.card`. Unlike there, an object brings its members.
#pragma once

#include <memory>

#include "engine/base/options.h"
#include "stages/select/selection.h"

namespace distributary {

// Reads the key `patterns`. Without it, everything is selected.
[[nodiscard]] std::unique_ptr<Selection> select_by_patterns(Options& options);

}  // namespace distributary
