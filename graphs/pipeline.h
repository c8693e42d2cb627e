// A pipeline file, checked and ready to run any number of times.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/base/options.h"
#include "engine/flow/job.h"

namespace distributary {

struct RunRequest {
  std::vector<std::string> inputs;          // Files, folders and globs. None, or `-`, is stdin.
  std::optional<std::string> output_path;   // Overrides output.path.
  std::optional<std::string> summary_path;  // Written whether or not the run succeeds.
  RunControls controls;
};

class Pipeline {
 public:
  // Both throw a configuration Error with every mistake found.
  static Pipeline load(const std::string& path);
  static Pipeline parse(const std::string& text, const std::string& name);

  // Throws an Error at the first failure in input order; `summary` is filled in either way.
  void run(const RunRequest& request, Summary& summary) const;
  // Describes the graph and, if there are inputs, the streams and columns that a run would give. Writes no file.
  [[nodiscard]] std::string explain(const RunRequest& request) const;

 private:
  explicit Pipeline(Setting settings);

  Setting settings_;
  std::optional<std::string> path_;
};

}  // namespace distributary
