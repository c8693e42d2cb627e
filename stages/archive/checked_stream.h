// A checksum stands at the end of the text that it covers. An output that commits as it goes would store damaged text
// before then, and would not know the restored file as the same one. So for those, a compressed file is unpacked twice.
#pragma once

#include <functional>
#include <memory>

#include "stages/archive/byte_stream.h"

namespace distributary {

// Its first read throws if the bytes, which `again` gives too, are gzip or zstd and corrupt. Being cut off is not that.
[[nodiscard]] std::unique_ptr<ByteStream> stream_checked(std::unique_ptr<ByteStream> bytes,
                                                         std::function<std::unique_ptr<ByteStream>()> again);

// The same for a pipe. If it is compressed, it gives nothing until it has ended, and waits in a temporary file.
[[nodiscard]] std::unique_ptr<ByteStream> stream_checked_pipe(std::unique_ptr<ByteStream> bytes);

}  // namespace distributary
