// A pipeline file, checked and ready to run any number of times.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/options.h"
#include "engine/flow/job.h"
#include "engine/stage/source.h"

namespace distributary {

struct RunRequest {
  std::vector<std::string> inputs;  // Files, folders and globs. None, or `-`, is stdin.
  OutputRequest output;
  std::optional<std::string> summary_path;  // Written when the run fails too.
  RunControls controls;
};

class Pipeline {
 public:
  // Each throws a configuration Error with every mistake found.
  static Pipeline load(const std::string& path);
  static Pipeline parse(const std::string& text, const std::string& name);
  // From a Meltano mapper's config: see mapper_pipeline().
  static Pipeline mapper(const std::vector<std::string>& configs);

  // Throws an Error at the first failure in input order; `summary` is filled in either way.
  void run(const RunRequest& request, Summary& summary) const;
  // Describes the graph and, if there are inputs, the streams and columns that a run would give. Writes no file.
  [[nodiscard]] std::string explain(const RunRequest& request) const;

 private:
  explicit Pipeline(Setting settings);
  std::unique_ptr<Source> open_inputs(const Job& job, const RunRequest& request, FileClaims& claims) const;

  Setting settings_;
  std::vector<std::string> files_;  // That the settings came from.
};

}  // namespace distributary
