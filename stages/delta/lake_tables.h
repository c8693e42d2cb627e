// The tables in one folder, for the length of a run. A run asks several things of each, and reads its log once.
//
// Threads: any, at once.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include "engine/table/notes.h"
#include "stages/delta/snapshot.h"

namespace distributary::delta {

class LakeTables {
 public:
  // A table as it was when first asked for.
  struct FirstLook {
    std::string root;
    Json protocol;
    std::string metadata;
    std::optional<MarkedTable> known;  // Unset unless we have loaded it.

    [[nodiscard]] bool exists() const { return !metadata.empty(); }
    [[nodiscard]] Json metadata_tree() const { return Json::parse(metadata).value_or(Json()); }
  };

  LakeTables(std::shared_ptr<ObjectStore> store, std::string root) : store_(std::move(store)), root_(std::move(root)) {}

  // With `may_write`, it keeps the list of the table's files, for snapshot_of().
  [[nodiscard]] const FirstLook& look_at(const std::string& name, bool may_write);
  // For the one writer that has the stream. It may be out of date.
  [[nodiscard]] Snapshot& snapshot_of(const std::string& stream);

 private:
  std::shared_ptr<ObjectStore> store_;
  std::string root_;
  std::mutex mutex_;
  std::unordered_map<std::string, FirstLook> looks_;  // By name, as is the next.
  std::map<std::string, Snapshot> kept_;
  std::map<std::string, Snapshot> snapshots_;  // By stream.
};

}  // namespace distributary::delta
