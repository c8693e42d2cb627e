#pragma once

#include <string>
#include <vector>

#include "distributary/inputs.h"
#include "stages/archive/input_file.h"

namespace distributary {

// The files that the items stand for, in order: a file or `-` as it is, a folder's files at any depth, a glob's
// matches (`**` crosses folders). What folders and globs leave out as no data is added to `left_out`, a folder with its
// final slash. Throws if there is no item, or one stands for nothing. A finished job that wrote no rows is something,
// so the result can be empty. For `may_be_skipped`, see find_object.
[[nodiscard]] std::vector<InputFile> expand_inputs(const std::vector<InputItem>& items,
                                                   std::vector<std::string>* left_out = nullptr,
                                                   bool may_be_skipped = false);

}  // namespace distributary
