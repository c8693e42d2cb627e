// An object in S3, fetched ahead of its reader in ranges, so that a broken connection costs one range.
#pragma once

#include <memory>

#include "engine/storage/s3_client.h"
#include "stages/archive/byte_stream.h"

namespace distributary {

// Reading fails if the object is no longer the one that was listed.
[[nodiscard]] std::unique_ptr<ByteStream> stream_from_s3(S3Object object);

}  // namespace distributary
