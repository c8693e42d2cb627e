#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "distributary/error.h"

namespace distributary {

// What is wrong with giving an output of this type a name that ends as another format's would.
[[nodiscard]] std::optional<Problem> check_output_name(const std::string& path, std::string_view type);

}  // namespace distributary
