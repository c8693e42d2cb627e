// Finds the data files of one folder or glob, as their writers meant them to be read.
#pragma once

#include <string>
#include <vector>

#include "stages/archive/file_tree.h"

namespace distributary {

struct FoundFiles {
  std::vector<InputFile> files = {};       // In reading order.
  std::vector<std::string> left_out = {};  // Sorted by bytes.
  bool writer_has_finished = false;        // A marker says so, and nothing unfinished lies beside it.
};

// `glob` is relative to `folder`. An empty one stands for all that the folder holds.
[[nodiscard]] FoundFiles walk_folder(FileTree& tree, const std::string& folder, const std::string& glob);

}  // namespace distributary
