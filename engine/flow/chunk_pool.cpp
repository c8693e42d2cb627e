#include "engine/flow/chunk_pool.h"

#include <utility>

namespace distributary {

Chunk* ChunkPool::take(size_t thread) {
  Chunk* chunk = nullptr;
  if (empty_[thread].try_dequeue(chunk)) return chunk;
  const std::lock_guard lock(mutex_);
  chunk = &chunks_.emplace_back();
  chunk->encoded = sink_.make_encoded();
  chunk->home = thread;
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

Chunk* ChunkPool::bring_home(Chunk* chunk, size_t thread) {
  if (chunk->home == thread) return chunk;
  Chunk* own = take(thread);
  std::swap<Piece>(*own, *chunk);
  if (!own->range) std::swap(own->text, chunk->text);
  give_back(chunk);
  return own;
}

}  // namespace distributary
