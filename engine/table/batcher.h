// Sorts each chunk's rows and activations by table, into the open batch, and notes which input each came from.
//
// Threads: the emitter's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "engine/stage/chunk.h"
#include "engine/table/batch.h"
#include "engine/table/history/input_tracker.h"

namespace distributary {

// Each ends in a newline, which is left off.
[[nodiscard]] std::optional<std::string_view> last_line_of(std::string_view lines);

class Batcher {
 public:
  // `erases` says whether a deletion removes its row, or is stored like any other record.
  Batcher(InputTracker& tracker, bool erases) : tracker_(tracker), erases_(erases) {}

  void declare(uint32_t stream_id, Lineage lineage, TablePtr definition);
  // Gives the last batch a table that this run has no stream for. With `is_declared`, `replace` empties it.
  void reach(const Lineage& lineage, bool is_declared);
  void remember(const std::string& source, const std::string& fact) { facts_[source].insert(fact); }
  [[nodiscard]] bool is_declared(const std::string& stream) const;
  // These two take effect in the chunk that is added next.
  void activate(const std::string& source, const std::string& stream, int64_t version, Change::Action action,
                size_t position);
  void withhold(size_t position) { gaps_.push_back(position); }
  // The tracker must have entered it.
  void add(const Chunk& chunk);
  // Notes what later chunks need to know of this one, and adds none of it.
  void pass_over(const Chunk& chunk);
  // The same, for text that is not read.
  void pass_over(const SkippedText& skipped);
  // The input has ended well, so the open batch is the last.
  void finish();

  Batch& batch() { return *batch_; }
  // It has no findings yet.
  std::unique_ptr<Batch> take();

 private:
  struct Target {
    LoadedTable loaded;  // The loader's.
    std::optional<Lineage> lineage;
    TablePtr definition;
    uint32_t number = 0;  // Among the tracker's tables.
    bool has_unversioned_rows = false;
    TableBatch* open = nullptr;
  };

  struct Activated {
    Target* target;
    int64_t version;
    Change::Action action;
    size_t position;
  };

  Target& target_named(const std::string& source, const std::string& stream);
  TableBatch& open(Target& target);
  void add_change(Target& target, const Change& change);
  void add_activation(const Activated& activated, uint64_t position);

  InputTracker& tracker_;
  bool erases_;
  std::deque<Target> targets_;
  std::unordered_map<std::string, Target*> by_name_;
  std::vector<Target*> by_id_;
  std::vector<Target*> opened_;
  std::unordered_set<std::string> skipped_unversioned_;  // Streams.
  std::vector<Activated> activated_;
  std::vector<size_t> gaps_;
  std::shared_ptr<const std::string> file_ = std::make_shared<std::string>();  // Of the last chunk.
  std::unordered_map<std::string, std::set<std::string>> facts_;               // By source.
  std::unique_ptr<Batch> batch_ = std::make_unique<Batch>();
};

}  // namespace distributary
