// The order in which chunks are read: the source's, except that a BATCH message puts its files first.
//
// Threads: next() runs serially; recycle() may run beside it; the rest only while the graph is idle.
#pragma once

#include <concurrentqueue.h>

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "engine/stage/chunk.h"
#include "engine/stage/sink.h"
#include "engine/stage/source.h"

namespace distributary {

class Feed {
 public:
  Feed(std::unique_ptr<Source> source, const Sink& sink);

  // Null at the end of the input. A failure to read comes as a chunk, so that it takes its turn.
  Chunk* next();
  void recycle(Chunk* chunk);

  // Arranges to read the batch files of `cut`, then the rest of its text, then the chunks that were read after it.
  void resume(Chunk* cut, const std::vector<Chunk*>& read_ahead);
  void add_closing_chunk(const std::string& lines);

 private:
  // A chunk that is already read, or a source of more.
  struct Pending {
    Chunk* chunk = nullptr;
    Source* source = nullptr;
    std::unique_ptr<Source> batch_source = nullptr;
    std::shared_ptr<const BatchFiles> batch = nullptr;
  };

  Chunk* take_empty();

  std::unique_ptr<Source> source_;
  const Sink& sink_;
  std::deque<Pending> pending_;
  std::deque<Chunk> chunks_;
  moodycamel::ConcurrentQueue<Chunk*> empty_;
};

}  // namespace distributary
