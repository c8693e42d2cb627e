#pragma once

#include <memory>

#include "stages/archive/file_tree.h"

namespace distributary {

[[nodiscard]] std::unique_ptr<FileTree> make_local_tree();

}  // namespace distributary
