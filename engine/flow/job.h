// What the engine is asked to do, and what it reports.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/error.h"
#include "engine/schema/schema.h"
#include "engine/stage/sink.h"
#include "engine/stage/source.h"
#include "engine/stage/stage.h"

namespace distributary {

// Good for one run, as stages and sinks hold its state.
struct Job {
  std::vector<PlacedStage> stages;
  std::unique_ptr<Sink> sink;
  InputFormat format = InputFormat::singer;
  std::string bare_stream;                 // The stream of the records, unless the format is Singer.
  SchemaPtr missing_schema;                // Given to a stream that has had no SCHEMA. Null makes its records bad.
  std::optional<std::string> reject_file;  // Without one, the first bad record ends the run.
  bool rehearsal = false;                  // Write neither the reject file nor what stages keep between runs.
};

struct Summary {
  struct StreamCount {
    std::string name;
    uint64_t records;
  };

  uint64_t written = 0;
  uint64_t filtered = 0;
  uint64_t rejected = 0;
  uint64_t superseded = 0;
  uint64_t already_loaded = 0;
  uint64_t input_bytes = 0;
  std::optional<uint64_t> total_input_bytes;
  std::vector<StreamCount> streams;  // In order of appearance. Filled in when the run ends.
  std::map<std::string, uint64_t> notices;

  [[nodiscard]] uint64_t read() const { return written + filtered + rejected + superseded + already_loaded; }
};

struct RunControls {
  size_t threads = 0;  // Zero for one on each core.
  size_t chunk_bytes = size_t{256} << 10;
  const std::atomic<bool>* cancelled = nullptr;
  // Both are called serially, from any thread; `progress` after every chunk.
  std::function<void(const Problem&)> warn = [](const Problem&) {};
  std::function<void(const Summary&)> progress = [](const Summary&) {};
};

}  // namespace distributary
