#include "engine/flow/feed.h"

#include <ranges>
#include <utility>

namespace distributary {

Feed::Feed(std::unique_ptr<Source> source) : source_(std::move(source)) {
  pending_.push_back({.piece = {}, .source = source_.get()});
}

bool Feed::next(Chunk& chunk) {
  for (; !pending_.empty(); pending_.pop_front()) {
    Pending& front = pending_.front();
    static_cast<Piece&>(chunk) = front.piece;
    if (front.piece.input || front.piece.read_failure) {
      std::swap(chunk.text, front.text);
      pending_.pop_front();
      return true;
    }
    try {
      if (front.source == nullptr) front.source = (front.batch_source = source_->open_batch(chunk.batch->paths)).get();
      if (front.source->next(chunk)) return true;
    } catch (const Error& error) {
      Problem problem = error.problems().front();
      if (chunk.batch) problem.cause = "a file of this BATCH: " + problem.cause;
      chunk.read_failure = Error(error.blame(), {problem});
      pending_.clear();
      return true;
    }
  }
  return false;
}

void Feed::put_back(Chunk& chunk) {
  pending_.push_front({.piece = static_cast<Piece&>(chunk), .text = std::exchange(chunk.text, {})});
}

void Feed::resume(Chunk& cut, const std::vector<Chunk*>& read_ahead) {
  for (Chunk* chunk : read_ahead | std::views::reverse) put_back(*chunk);
  cut.start = cut.results.cut.value_or(cut.text.size());
  cut.input_bytes = 0;
  put_back(cut);
  if (std::optional<BatchFiles>& batch = cut.results.batch; batch && !cut.is_precedent) {
    batch->place = cut.place(0);
    pending_.emplace_front().piece.batch = std::make_shared<BatchFiles>(std::move(*batch));
  }
}

void Feed::add_closing_chunk(const std::string& lines) {
  Pending& closing = pending_.emplace_back();
  closing.piece.input = std::make_shared<Input>("end of input");
  closing.piece.closing = true;
  closing.text.append(lines);
}

}  // namespace distributary
