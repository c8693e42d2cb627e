// Numbers the streams that reach the sink, and holds the SCHEMA that each was last sent.
//
// Workers compare their chunk with it, so the emitter can skip the runs that need no SCHEMA. With thousands of streams,
// that keeps the serial work for a chunk small.
//
// Threads: any, but only the emitter calls note_sent().
#pragma once

#include <oneapi/tbb/concurrent_vector.h>

#include <atomic>
#include <cstdint>
#include <mutex>

#include "engine/base/name_map.h"
#include "engine/stage/chunk.h"
#include "engine/stage/stream.h"

namespace distributary {

class SentSchemas {
 public:
  // One name reached in two ways gets two numbers, so that the emitter notices the clash.
  uint32_t id_of(const Stream& stream);
  [[nodiscard]] size_t size() const { return sent_.size(); }

  [[nodiscard]] bool any_sent(uint32_t id) const { return sent_[id].load() != 0; }
  [[nodiscard]] bool is_sent(const Run& run) const { return sent_[run.stream_id].load() == run.schema; }
  void note_sent(const Stream& stream);

  // Lists the runs whose SCHEMA has not been sent. The others need none until some stream's SCHEMA is replaced.
  void compare(ChunkResults& results) const;
  // The first run from `run` on that may need a SCHEMA; or else the number of runs.
  [[nodiscard]] size_t next_unsent(const ChunkResults& results, size_t run) const;

 private:
  std::mutex mutex_;
  NameMap<uint32_t> ids_;
  tbb::concurrent_vector<std::atomic<uint64_t>> sent_;  // Value fingerprints, which are never zero.
  std::atomic<uint64_t> replacements_ = 0;
};

}  // namespace distributary
