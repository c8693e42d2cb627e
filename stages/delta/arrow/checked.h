// Turns Arrow's failures into exceptions.
#pragma once

#include <arrow/result.h>

#include <new>
#include <stdexcept>
#include <utility>

namespace distributary::delta {

inline void checked(const arrow::Status& status) {
  if (status.IsOutOfMemory()) throw std::bad_alloc();
  if (!status.ok()) throw std::runtime_error(status.message());
}

template <class Value>
Value checked(arrow::Result<Value> result) {
  checked(result.status());
  return std::move(result).ValueUnsafe();
}

}  // namespace distributary::delta
