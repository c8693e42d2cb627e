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
#include "engine/table/progress.h"

namespace distributary {

class Batcher {
 public:
  // `erases` says whether a deletion removes its row, or is stored like any other record.
  Batcher(Progress& progress, std::optional<std::string> load_id, bool erases)
      : progress_(progress), load_id_(std::move(load_id)), erases_(erases) {}

  void declare(uint32_t stream_id, Lineage lineage, TablePtr definition);
  // Gives the last batch a table that this run has no stream for. With `is_declared`, `replace` empties it.
  void reach(const Lineage& lineage, bool is_declared);
  void remember(const std::string& source, const std::string& fact) { facts_[source].insert(fact); }
  [[nodiscard]] bool is_declared(const std::string& stream) const;
  // These two take effect in the chunk that is added next.
  void activate(const std::string& source, const std::string& stream, int64_t version, Change::Action action,
                size_t position);
  void withhold(size_t position) { gaps_.push_back(position); }
  void add(const Chunk& chunk);
  // Notes what later chunks need to know of this one, and adds none of it.
  void pass_over(const Chunk& chunk);
  void finish_inputs();
  // The input has ended well, so the open batch is the last.
  void finish();

  Batch& batch() { return *batch_; }
  std::unique_ptr<Batch> take();

 private:
  struct Target {
    LoadedTable loaded;  // The loader's.
    std::optional<Lineage> lineage;
    TablePtr definition;
    bool has_unversioned_rows = false;
    TableBatch* open = nullptr;
  };

  // An input that has not ended. A BATCH's file lies on top of the input that named it.
  struct Reading {
    std::shared_ptr<Input> input;
    std::shared_ptr<Track> track;
    std::unordered_set<Target*> targets = {};
    Reach* reach = nullptr;  // In the open batch.
  };

  struct Activated {
    Target* target;
    int64_t version;
    Change::Action action;
    size_t position;
  };

  Target& target_named(const std::string& source, const std::string& stream);
  TableBatch& open(Target& target);
  TableBatch& batch_of(Target& target, Reading* reading);
  void add_change(Target& target, Reading* reading, const Change& change);
  void add_activation(const Activated& activated, Reading* reading, uint64_t position);
  Reading* reading_of(const Chunk& chunk);
  Reach* reach_of(Reading& reading);
  void finish_reading();

  Progress& progress_;
  std::optional<std::string> load_id_;
  size_t pipes_ = 0;
  bool erases_;
  std::deque<Target> targets_;
  std::unordered_map<std::string, Target*> by_name_;
  std::vector<Target*> by_id_;
  std::vector<Target*> opened_;
  std::vector<Reading> readings_;
  std::vector<Activated> activated_;
  std::vector<size_t> gaps_;
  std::shared_ptr<const std::string> file_ = std::make_shared<std::string>();  // Of the last chunk.
  std::unordered_map<std::string, std::set<std::string>> facts_;               // By source.
  std::unique_ptr<Batch> batch_ = std::make_unique<Batch>();
};

}  // namespace distributary
