#include "engine/io/stream_writer.h"

#include <isa-l/igzip_lib.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <zstd.h>

#include <array>
#include <cstring>
#include <memory>
#include <stdexcept>

#include "engine/base/profiler.h"
#include "engine/base/unicode.h"

namespace distributary {
namespace {

constexpr size_t block_bytes = size_t{1} << 20;

void compress_gzip(std::string_view block, Buffer& out) {
  const auto stream = std::make_unique<isal_zstream>();
  std::vector<uint8_t> level_memory(ISAL_DEF_LVL1_DEFAULT);
  const size_t room = block.size() + block.size() / 8 + 1024;
  isal_deflate_stateless_init(stream.get());
  stream->gzip_flag = IGZIP_GZIP;
  stream->end_of_stream = 1;
  stream->level = 1;
  stream->level_buf = level_memory.data();
  stream->level_buf_size = static_cast<uint32_t>(level_memory.size());
  stream->next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(block.data()));
  stream->avail_in = static_cast<uint32_t>(block.size());
  stream->next_out = reinterpret_cast<uint8_t*>(out.reserve(room));
  stream->avail_out = static_cast<uint32_t>(room);
  if (isal_deflate_stateless(stream.get()) != COMP_OK) throw std::runtime_error("gzip compression failed");
  out.end_at(reinterpret_cast<char*>(stream->next_out));
}

void compress_zstd(std::string_view block, Buffer& out) {
  const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  const size_t room = ZSTD_compressBound(block.size());
  const size_t size = ZSTD_compress2(context.get(), out.reserve(room), room, block.data(), block.size());
  if (ZSTD_isError(size) != 0) throw std::runtime_error(ZSTD_getErrorName(size));
  out.end_at(out.end() + size);
}

}  // namespace

StreamWriter::StreamWriter(const std::string& path) {
  const std::string lower = to_lower(path);
  if (lower.ends_with(".gz")) compress_ = compress_gzip;
  if (lower.ends_with(".zst")) compress_ = compress_zstd;
  output_ = std::make_unique<OutputFile>(path);
  output_->file().widen_pipe();
}

void StreamWriter::lend(std::string_view bytes) {
  if (bytes.empty()) return;
  pieces_.push_back(bytes);
  piece_bytes_ += bytes.size();
  if (piece_bytes_ >= block_bytes && bytes.back() == '\n') flush();
}

void StreamWriter::flush() {
  if (pieces_.empty()) return;
  if (output_ && compress_ == nullptr) {
    output_->write(pieces_);
  } else if (receiver_ && pieces_.size() == 1) {
    receiver_(pieces_[0]);
  } else {
    for (const std::string_view piece : pieces_) pending_.append(piece);
  }
  pieces_.clear();
  piece_bytes_ = 0;
  copies_.clear();
  if (receiver_ && pending_.size() != 0) {
    receiver_(pending_.view());
    pending_.clear();
  }
  const auto threads = static_cast<size_t>(tbb::this_task_arena::max_concurrency());
  if (pending_.size() >= 4 * threads * block_bytes) compress_pending(false);
}

void StreamWriter::compress_pending(bool to_the_end) {
  // The last block is written even when empty, as a file of no bytes is neither gzip nor zstd.
  const size_t count = pending_.size() / block_bytes + (to_the_end ? 1 : 0);
  blocks_.resize(count);
  Profiler* profiler = Profiler::current();
  // While it waits, this thread must not take up a task that blocks on the input.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(size_t{0}, count, [&](size_t block) {
      const Activity task(profiler, "compress", Activity::Pace::parallel);
      blocks_[block].clear();
      compress_(pending_.view().substr(block * block_bytes, block_bytes), blocks_[block]);
    });
  });
  for (const Buffer& block : blocks_) output_->write(std::array{block.view()});
  const size_t rest = to_the_end ? 0 : pending_.size() % block_bytes;
  std::memmove(pending_.data(), pending_.end() - rest, rest);
  pending_.end_at(pending_.data() + rest);
}

void StreamWriter::commit() {
  flush();
  if (compress_ != nullptr) compress_pending(true);
  if (output_) output_->commit();
}

}  // namespace distributary
