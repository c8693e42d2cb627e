// The library's entry point. It never prints, exits or installs a signal handler; every failure is a thrown Error.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "distributary/custom_stage.h"
#include "distributary/error.h"
#include "distributary/inputs.h"
#include "distributary/json.h"
#include "distributary/run.h"

#pragma GCC visibility push(default)
namespace distributary {

struct RunRequest {
  std::vector<InputItem> inputs = {};  // Read in order, as one archive.
  OutputRequest output = {};
  std::optional<std::string> summary_path = {};  // Written when the run fails too.
  RunControls controls = {};
};

// A checked pipeline. It never changes, so it may run any number of times, and on many threads at once.
class Pipeline {
 public:
  struct Definition;

  // Each throws a configuration Error with every mistake found. `name` is what messages call the pipeline.
  static Pipeline load(const std::string& path, CustomStages custom = {});
  static Pipeline parse(const std::string& text, const std::string& name = "pipeline", CustomStages custom = {});
  static Pipeline from_json(const Json& settings, const std::string& name = "pipeline", CustomStages custom = {});
  // From the config files of a Meltano mapper.
  static Pipeline mapper(const std::vector<std::string>& configs);

  // Each throws an Error at the first failure in input order; `summary` is filled in either way.
  Summary run(const RunRequest& request) const;
  void run(const RunRequest& request, Summary& summary) const;
  // Describes the graph and, if there are inputs, the streams and columns that a run would give. Writes no file.
  [[nodiscard]] std::string explain(const RunRequest& request = {}) const;

  [[nodiscard]] const Definition& definition() const { return *definition_; }

 private:
  explicit Pipeline(Definition definition);

  std::shared_ptr<const Definition> definition_;
};

// Makes a pipeline in code, from the sections and keys of a pipeline file.
class PipelineBuilder {
 public:
  using Settings = std::vector<Json::Member>;

  explicit PipelineBuilder(CustomStages custom = {});

  PipelineBuilder& input(Settings settings);
  PipelineBuilder& stage(const std::string& name, Settings settings = {});
  PipelineBuilder& output(Settings settings);
  PipelineBuilder& errors(Settings settings);
  [[nodiscard]] Pipeline build() const;

 private:
  Json settings_;
  CustomStages custom_;
};

// A run on a thread of its own, so that the caller can feed a Pipe or wait for other things.
class BackgroundRun {
 public:
  // It takes the place of the request's `cancelled`.
  BackgroundRun(Pipeline pipeline, RunRequest request);
  BackgroundRun(const BackgroundRun&) = delete;
  BackgroundRun& operator=(const BackgroundRun&) = delete;
  // Cancels the run, and waits for it to end.
  ~BackgroundRun();

  void cancel();
  // Whether the run has ended.
  [[nodiscard]] bool wait_for(std::chrono::milliseconds time) const;
  // Waits for the end, and throws what the run threw.
  const Summary& finish() const;
  // Once the run has ended, well or not.
  [[nodiscard]] const Summary& summary() const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace distributary
#pragma GCC visibility pop
