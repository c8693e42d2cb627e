// How Parquet pages are compressed.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/buffer.h"

namespace distributary {

enum class Compression : uint8_t { zstd, snappy, none };
inline const std::vector<std::string> compression_names{"zstd", "snappy", "none"};

// The result lasts until this thread's next call, and no longer than `bytes`.
[[nodiscard]] std::string_view compressed(std::string_view bytes, Compression compression);

}  // namespace distributary
