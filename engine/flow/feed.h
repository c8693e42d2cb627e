// The order in which chunks are read: the source's, except that a BATCH message puts its files first.
//
// Threads: next() runs serially; the rest only while the graph is idle.
#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "engine/stage/chunk.h"
#include "engine/stage/source.h"

namespace distributary {

class Feed {
 public:
  explicit Feed(std::unique_ptr<Source> source);

  // Fills in an empty chunk, or returns false at the end. A failure to read comes as a chunk, so it takes its turn.
  bool next(Chunk& chunk);

  // Arranges to read the batch files of `cut`, then the rest of its text, then the chunks that were read after it.
  void resume(Chunk& cut, const std::vector<Chunk*>& read_ahead);
  void add_closing_chunk(const std::string& lines);

 private:
  // Text that is already read, or a source of more.
  struct Pending {
    Piece piece;
    Buffer text = {};
    Source* source = nullptr;
    std::unique_ptr<Source> batch_source = nullptr;
  };

  void put_back(Chunk& chunk);

  std::unique_ptr<Source> source_;
  std::deque<Pending> pending_;
};

}  // namespace distributary
