// A Delta table's state at its latest known version.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "distributary/json.h"
#include "engine/storage/object_store.h"
#include "stages/delta/log.h"

namespace distributary::delta {

[[nodiscard]] int64_t now_in_milliseconds();

class Snapshot {
 public:
  Snapshot(ObjectStore& store, std::string root) : store_(store), root_(std::move(root)) {}

  [[nodiscard]] ObjectStore& store() const { return store_; }
  [[nodiscard]] const std::string& root() const { return root_; }
  [[nodiscard]] bool exists() const { return version_ >= 0; }
  [[nodiscard]] int64_t version() const { return version_; }
  [[nodiscard]] const Json& protocol() const { return protocol_; }
  [[nodiscard]] Json metadata() const { return Json::parse(metadata_).value_or(Json()); }
  // The text of each live file's `add`, by its decoded path. As trees they would take ten times the memory.
  [[nodiscard]] const std::map<std::string, std::string>& files() const { return files_; }
  [[nodiscard]] const std::map<std::string, Json>& transactions() const { return transactions_; }
  // The version of a RESTORE that no mark of ours has followed.
  [[nodiscard]] std::optional<int64_t> restored_at() const { return restored_at_; }

  // Starts again from these files, and calls `on_version` at each version that they show.
  void read_log(const LogFiles& log, const std::function<void()>& on_version);
  // Returns the actions that others have committed since; or nothing, if it had to start again from a checkpoint.
  std::optional<std::vector<Json>> refresh();
  // The entry that would commit these actions. Call committed() if it wins.
  [[nodiscard]] ObjectStore::Claim next_entry(const std::vector<Json>& actions) const;
  void committed(const std::vector<Json>& actions);
  // Nothing unless this version is due one.
  [[nodiscard]] std::optional<ObjectStore::Claim> checkpoint();
  void point_at_checkpoint() const;

 private:
  [[nodiscard]] std::string in_log(const std::string& name) const { return root_ + "/_delta_log/" + name; }
  [[nodiscard]] std::string read(const std::string& name) const;
  void apply(const Json& action);
  [[nodiscard]] bool wants_checkpoint() const;

  ObjectStore& store_;
  std::string root_;
  int64_t version_ = -1;
  std::optional<int64_t> restored_at_;
  size_t checkpoint_size_ = 0;
  Json protocol_;
  std::string metadata_;
  std::map<std::string, std::string> files_;
  std::map<std::string, std::string> removed_;
  std::map<std::string, Json> transactions_;
  std::map<std::string, Json> domains_;
};

}  // namespace distributary::delta
