// Selection by a catalog: by its metadata, as a tap resolves it, and by what has been deleted from it.
#pragma once

#include <memory>
#include <string>

#include "stages/select/selection.h"

namespace distributary {

// Throws an Error if the file cannot be read, is malformed, or selects nothing.
[[nodiscard]] std::unique_ptr<Selection> select_by_catalog(const std::string& path);

}  // namespace distributary
