// Databricks and Spark's streaming sink write straight to a file's final name, and record elsewhere which files count.
// The others come from jobs that failed or are still running, from repeated tasks, or from before an overwrite.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "stages/archive/file_tree.h"

namespace distributary {

// The `_started_ID` and `_committed_ID` of one folder. A job's files have `-tid-ID-` in their names.
class DatabricksMarkers {
 public:
  DatabricksMarkers(std::string folder, const std::vector<std::string>& names);

  // A `pattern` that spells a job's ID asks for its files, if it never committed or has been overwritten.
  // Throws if the file's own marker is damaged.
  [[nodiscard]] bool disown(const std::string& name, std::string_view pattern) const;

 private:
  void read_commit(const std::string& marker);

  std::string folder_;
  std::set<std::string, std::less<>> started_, committed_, damaged_;
  std::unordered_set<std::string> added_, removed_;
};

// The `_spark_metadata` of the folders that a tree's files are in, read when first needed.
class SparkSinkLogs {
 public:
  explicit SparkSinkLogs(FileTree& tree) : tree_(tree) {}

  [[nodiscard]] bool disown(std::string_view folder, const std::string& name);

 private:
  using Names = std::unordered_set<std::string>;

  // Nothing if the folder has no log that accounts for all its files.
  [[nodiscard]] std::optional<Names> read(const std::string& root) const;

  FileTree& tree_;
  std::map<std::string, std::optional<Names>, std::less<>> committed_by_root_;
};

}  // namespace distributary
