#include "engine/flow/feed.h"

#include <utility>

namespace distributary {

Feed::Feed(std::unique_ptr<Source> source, const Sink& sink) : source_(std::move(source)), sink_(sink) {
  pending_.push_back({.source = source_.get()});
}

Chunk* Feed::take_empty() {
  Chunk* chunk = nullptr;
  if (empty_.try_dequeue(chunk)) return chunk;
  chunk = &chunks_.emplace_back();
  chunk->encoded = sink_.make_encoded();
  return chunk;
}

void Feed::recycle(Chunk* chunk) {
  chunk->recycle();
  empty_.enqueue(chunk);
}

Chunk* Feed::next() {
  for (; !pending_.empty(); pending_.pop_front()) {
    Pending& front = pending_.front();
    if (Chunk* read_before = front.chunk) {
      pending_.pop_front();
      read_before->notes.clear();
      return read_before;
    }
    Chunk* chunk = take_empty();
    chunk->batch = front.batch;
    try {
      if (front.source == nullptr) front.source = (front.batch_source = source_->open_batch(front.batch->paths)).get();
      if (front.source->next(*chunk)) return chunk;
    } catch (const Error& error) {
      chunk->read_failure = error;
      pending_.clear();
      return chunk;
    }
    recycle(chunk);
  }
  return nullptr;
}

void Feed::resume(Chunk* cut, const std::vector<Chunk*>& read_ahead) {
  for (auto chunk = read_ahead.rbegin(); chunk != read_ahead.rend(); ++chunk) pending_.push_front({.chunk = *chunk});
  cut->start = cut->results.cut.value_or(cut->text.size());
  cut->input_bytes = 0;
  pending_.push_front({.chunk = cut});
  if (std::optional<BatchFiles>& batch = cut->results.batch) {
    batch->place = cut->input->place(0);
    pending_.push_front({.batch = std::make_shared<BatchFiles>(std::move(*batch))});
  }
}

void Feed::add_closing_chunk(const std::string& lines) {
  Chunk* chunk = take_empty();
  chunk->input = std::make_shared<Input>("end of input");
  chunk->text.append(lines);
  chunk->closing = true;
  pending_.push_back({.chunk = chunk});
}

}  // namespace distributary
