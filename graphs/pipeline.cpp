#include "distributary/pipeline.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <mutex>
#include <tuple>
#include <utility>

#include "engine/base/limits.h"
#include "engine/flow/replay.h"
#include "engine/io/output_file.h"
#include "engine/io/pipe_ends.h"
#include "engine/storage/s3_client.h"
#include "graphs/definition.h"
#include "graphs/explain.h"
#include "graphs/job_builder.h"
#include "graphs/meltano.h"
#include "graphs/repeat_settings.h"
#include "graphs/settings_file.h"
#include "graphs/summary_json.h"
#include "stages/archive/archive.h"

namespace distributary {
namespace {

// Lets go of whoever writes to a run's pipes, however the run ends.
class PipeCloser {
 public:
  explicit PipeCloser(const std::vector<InputItem>& inputs) : inputs_(inputs) {}
  PipeCloser(const PipeCloser&) = delete;
  PipeCloser& operator=(const PipeCloser&) = delete;
  ~PipeCloser() {
    for (const InputItem& input : inputs_) {
      if (const auto* pipe = std::get_if<Pipe>(&input)) pipe->ends().stop_reading();
    }
  }

 private:
  const std::vector<InputItem>& inputs_;
};

std::unique_ptr<Source> open_inputs(const Pipeline::Definition& definition, const Job& job, const RunRequest& request,
                                    FileClaims& claims) {
  claim_settings_files(definition, job, claims);
  // Inputs are claimed as they are named too, in case another is missing and the archive never opens.
  for (const InputItem& input : request.inputs) {
    if (const auto* path = std::get_if<std::string>(&input)) claims.will_read(*path);
  }
  return open_archive(request.inputs, job.format, request.controls.chunk_bytes, claims, job.sink->commits_as_it_goes());
}

void check_request(const RunRequest& request) {
  const OutputRequest& output = request.output;
  const std::array given{output.path.has_value(), !!output.on_messages, !!output.on_batch, !!output.on_table};
  if (std::ranges::count(given, true) > 1) {
    throw Error::configuration(
        {"the run has more than one output", "set only one of path, on_messages, on_batch and on_table"});
  }
  if (request.controls.threads > max_threads || request.controls.chunk_bytes == 0) {
    throw Error::configuration({fmt::format("a run needs at most {} threads, and chunks of some size", max_threads),
                                "correct threads or chunk_bytes"});
  }
  for (const InputItem& input : request.inputs) {
    const auto* pipe = std::get_if<Pipe>(&input);
    if (pipe != nullptr && pipe->ends().taken.exchange(true)) {
      throw Error::configuration({"this Pipe has been an input before, so it would seem empty",
                                  "make a new one for each run", pipe->ends().reading.name()});
    }
  }
}

// A callback that was set to nothing is one that does nothing.
RunControls with_callbacks(RunControls controls) {
  if (!controls.warn) controls.warn = RunControls().warn;
  // A table output warns from threads of its own.
  controls.warn = [warn = std::move(controls.warn), mutex = std::make_shared<std::mutex>()](const Problem& problem) {
    const std::lock_guard lock(*mutex);
    warn(problem);
  };
  if (!controls.progress) controls.progress = RunControls().progress;
  return controls;
}

}  // namespace

void claim_settings_files(const Pipeline::Definition& definition, const Job& job, FileClaims& claims) {
  for (const std::string& path : definition.files) claims.will_read(path);
  for (const PlacedStage& placed : job.stages) {
    for (const std::string& path : placed.stage->files_read()) claims.will_read(path);
  }
}

Pipeline::Pipeline(Definition definition) : definition_(std::make_shared<Definition>(std::move(definition))) {
  std::ignore = build_job(definition_->settings, {}, definition_->custom);
}

Pipeline Pipeline::parse(const std::string& text, const std::string& name, CustomStages custom) {
  return Pipeline({parse_settings(text, name), std::move(custom)});
}

Pipeline Pipeline::from_json(const Json& settings, const std::string& name, CustomStages custom) {
  return Pipeline({settings_from(settings, name), std::move(custom)});
}

Pipeline Pipeline::load(const std::string& path, CustomStages custom) {
  constexpr size_t largest_pipeline = size_t{16} << 20;
  return Pipeline({parse_settings(read_settings_text(path, largest_pipeline), path), std::move(custom), {path}});
}

Pipeline Pipeline::mapper(const std::vector<std::string>& configs) {
  return Pipeline({mapper_pipeline(configs), {}, configs});
}

Summary Pipeline::run(const RunRequest& request) const {
  Summary summary;
  run(request, summary);
  return summary;
}

void Pipeline::run(const RunRequest& request, Summary& summary) const {
  const auto start = std::chrono::steady_clock::now();
  const PipeCloser pipes(request.inputs);
  check_request(request);
  forget_aws_settings();  // The caller may have changed its keys since the last run.
  summary = {};
  const RunControls controls = with_callbacks(request.controls);
  OutputRequest output = request.output;
  // Tables pass STATE on from a thread of their own, while progress reads the summary.
  std::optional<std::string> state;
  output.on_state = [&](std::string_view value) {
    state = value;
    if (request.output.on_state) request.output.on_state(value);
  };
  FileClaims claims;
  Job job = build_job(definition_->settings, output, definition_->custom);
  fingerprint_stages(definition_->settings, job);

  std::optional<OutputFile> summary_file;
  if (request.summary_path) {
    claims.will_write(*request.summary_path, "the summary");
    summary_file.emplace(*request.summary_path);
  }
  const auto conclude = [&](const Error* failure) {
    summary.state = state;
    // After a conflict of paths, the summary's may be the very file that must be left alone.
    if (!summary_file || claims.has_conflict()) return;
    summary_file->file().write(summary_json(summary, std::chrono::steady_clock::now() - start, failure).pretty());
    summary_file->commit();
  };
  try {
    replay(job, open_inputs(*definition_, job, request, claims), claims, controls, summary);
  } catch (const Error& failure) {
    clean_up_after(failure, controls, [&] { conclude(&failure); });
    throw;
  } catch (...) {
    summary.state = state;
    throw;
  }
  conclude(nullptr);
}

std::string Pipeline::explain(const RunRequest& request) const {
  const PipeCloser pipes(request.inputs);
  check_request(request);
  forget_aws_settings();
  Job job = build_job(definition_->settings, request.output, definition_->custom);
  if (request.inputs.empty()) return explain_graph(job);
  StreamSchemas schemas;
  job.sink = make_schema_collector(*job.sink, schemas);
  job.rehearsal = true;
  FileClaims claims;
  Summary summary;
  replay(job, open_archive(request.inputs, job.format, request.controls.chunk_bytes, claims), claims,
         with_callbacks(request.controls), summary);
  return explain_graph(job) + explain_streams(summary, schemas, job.sink->tables().get());
}

}  // namespace distributary
