#include "engine/formats/parquet/compression.h"

#include <snappy.h>
#include <zstd.h>

#include <memory>
#include <new>

namespace distributary {

std::string_view compressed(std::string_view bytes, Compression compression) {
  // It costs about what Snappy does, and saves a third of the size.
  constexpr int zstd_level = 1;
  if (compression == Compression::none) return bytes;
  thread_local Buffer out;
  out.recycle();
  size_t size = 0;
  if (compression == Compression::snappy) {
    snappy::RawCompress(bytes.data(), bytes.size(), out.reserve(snappy::MaxCompressedLength(bytes.size())), &size);
    return {out.data(), size};
  }
  thread_local const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  const size_t room = ZSTD_compressBound(bytes.size());
  size = ZSTD_compressCCtx(context.get(), out.reserve(room), room, bytes.data(), bytes.size(), zstd_level);
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();  // With that much room, nothing else can go wrong.
  return {out.data(), size};
}

}  // namespace distributary
