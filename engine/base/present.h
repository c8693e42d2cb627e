#pragma once

#include <stdexcept>
#include <utility>

namespace distributary {

// The value of an optional that an earlier step has filled.
template <typename Optional>
decltype(auto) present(Optional&& optional) {
  if (!optional.has_value()) throw std::logic_error("a value is used before it is set");
  return *std::forward<Optional>(optional);
}

}  // namespace distributary
