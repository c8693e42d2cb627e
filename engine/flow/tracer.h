// Writes a chunk's trace.
//
// Threads: one for each worker.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "engine/json/path.h"
#include "engine/singer/message_reader.h"
#include "engine/stage/chunk.h"

namespace distributary {

class Tracer {
 public:
  void start(Chunk& chunk);
  void add_record(const InputStream& stream, const Row& envelope);
  void add_message(const Message& message, const Row& envelope, std::string_view text);
  void add_rejection(const Rejection& rejection);

 private:
  void add(TraceEntry::Sort sort, std::string source, int64_t version = no_version);

  Encoded* encoded_ = nullptr;
  bool is_batch_ = false;
  bool may_open_input_ = false;              // Only SCHEMAs have come.
  size_t first_open_ = 0;                    // Entries before this one take no more records.
  std::vector<size_t> latest_;               // By stream: its last entry, which may be of an earlier chunk.
  std::vector<const InputStream*> streams_;  // By entry; null unless it has records.
  FieldFinder version_{{"version"}};
};

}  // namespace distributary
