// What one run is told beside its pipeline, and what it reports.
//
// Callbacks run on the library's threads, each kind one call at a time. An exception from one ends the run, which
// throws it again.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "distributary/arrow.h"
#include "distributary/error.h"

#pragma GCC visibility push(default)
namespace distributary {

struct OutputRequest {
  using Text = std::function<void(std::string_view)>;
  using Rows = std::function<void(const std::string& stream, std::shared_ptr<const ArrowTable>)>;

  std::optional<std::string> path = {};  // Overrides output.path; `-` is stdout.
  bool stdout_by_default = false;        // Otherwise Singer output that has no path is an error.
  bool reload = false;                   // Tables take what they have had before.
  std::optional<std::string> load_id = {};
  // The value of a STATE, as JSON, once a table or `jsonl` output has stored all that came before it.
  Text on_state = {};

  // One of these may stand in for the pipeline's output.
  Text on_messages = {};  // Singer messages, some whole lines at a time.
  Rows on_batch = {};     // Some rows of a stream, in bounded memory.
  Rows on_table = {};     // All the rows of a stream, once the input has ended.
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
  std::map<std::string, std::map<std::string, uint64_t>> misfits;  // By table and column.
  std::vector<std::string> left_out;  // Files and folders among the inputs that hold no data.
  std::optional<std::string> state;   // The last value that OutputRequest::on_state was due.

  [[nodiscard]] uint64_t read() const { return written + filtered + rejected + superseded + already_loaded; }
};

struct RunControls {
  size_t threads = 0;  // Zero for one on each core.
  size_t chunk_bytes = size_t{256} << 10;
  const std::atomic<bool>* cancelled = nullptr;  // Setting it ends the run with an Error.
  // Both are called serially, from any thread; `progress` after every chunk.
  std::function<void(const Problem&)> warn = [](const Problem&) {};
  std::function<void(const Summary&)> progress = [](const Summary&) {};
};

}  // namespace distributary
#pragma GCC visibility pop
