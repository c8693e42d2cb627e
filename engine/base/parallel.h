#pragma once

#include <cstddef>
#include <functional>

namespace distributary {

// Calls `work` with each number below `count`, on the caller's oneTBB arena. The first exception is thrown again.
void for_each_in_parallel(size_t count, const std::function<void(size_t)>& work);

}  // namespace distributary
