#include "engine/flow/chunk_pool.h"

#include <utility>

namespace distributary {

Chunk* ChunkPool::take(size_t home) {
  Chunk* chunk = nullptr;
  if (empty_[home].try_dequeue(chunk)) return chunk;
  const std::lock_guard lock(mutex_);
  chunk = &chunks_.emplace_back();
  chunk->encoded = sink_.make_encoded();
  chunk->home = home;
  return chunk;
}

void ChunkPool::give_back(Chunk* chunk) {
  constexpr size_t worth_keeping = 8;
  chunk->recycle();
  // Any thread may for a moment hold every chunk in flight, but all of them must not keep that many.
  if (empty_[chunk->home].size_approx() >= worth_keeping) {
    chunk->text = Buffer();
    chunk->encoded = sink_.make_encoded();
  }
  empty_[chunk->home].enqueue(chunk);
}

Chunk* ChunkPool::bring_home(Chunk* carrier, size_t thread) {
  Chunk* own = take(thread);
  std::swap<Piece>(*own, *carrier);
  if (!own->range) std::swap(own->text, carrier->text);
  give_back(carrier);
  return own;
}

}  // namespace distributary
