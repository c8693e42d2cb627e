#include "graphs/pipeline.h"

#include <chrono>
#include <tuple>
#include <utility>

#include "engine/flow/replay.h"
#include "engine/io/output_file.h"
#include "graphs/explain.h"
#include "graphs/job_builder.h"
#include "graphs/meltano.h"
#include "graphs/settings_file.h"
#include "graphs/summary_json.h"
#include "stages/archive/archive.h"

namespace distributary {

Pipeline::Pipeline(Setting settings) : settings_(std::move(settings)) { std::ignore = build_job(settings_, {}); }

Pipeline Pipeline::parse(const std::string& text, const std::string& name) {
  return Pipeline(parse_settings(text, name));
}

Pipeline Pipeline::load(const std::string& path) {
  constexpr size_t largest_pipeline = size_t{16} << 20;
  Pipeline pipeline = parse(read_settings_text(path, largest_pipeline), path);
  pipeline.files_ = {path};
  return pipeline;
}

Pipeline Pipeline::mapper(const std::vector<std::string>& configs) {
  Pipeline pipeline(mapper_pipeline(configs));
  pipeline.files_ = configs;
  return pipeline;
}

std::unique_ptr<Source> Pipeline::open_inputs(const Job& job, const RunRequest& request, FileClaims& claims) const {
  // Inputs are claimed as they are named too, in case another is missing and the archive never opens.
  for (const std::vector<std::string>* paths : {&files_, &request.inputs}) {
    for (const std::string& path : *paths) claims.will_read(path);
  }
  for (const PlacedStage& placed : job.stages) {
    for (const std::string& path : placed.stage->files_read()) claims.will_read(path);
  }
  return open_archive(request.inputs, job.format, request.controls.chunk_bytes, claims);
}

void Pipeline::run(const RunRequest& request, Summary& summary) const {
  const auto start = std::chrono::steady_clock::now();
  FileClaims claims;
  const Job job = build_job(settings_, request.output);
  const auto replay_inputs = [&] { replay(job, open_inputs(job, request, claims), claims, request.controls, summary); };
  if (!request.summary_path) return replay_inputs();

  claims.will_write(*request.summary_path, "the summary");
  OutputFile summary_file(*request.summary_path);
  const auto write_summary = [&](const Error* failure) {
    summary_file.file().write(summary_json(summary, std::chrono::steady_clock::now() - start, failure).pretty());
    summary_file.commit();
  };
  try {
    replay_inputs();
  } catch (const Error& failure) {
    // After a conflict of paths, the summary's may be the very file that must be left alone.
    if (!claims.has_conflict()) clean_up_after(failure, request.controls, [&] { write_summary(&failure); });
    throw;
  }
  write_summary(nullptr);
}

std::string Pipeline::explain(const RunRequest& request) const {
  Job job = build_job(settings_, request.output);
  if (request.inputs.empty()) return explain_graph(job);
  StreamSchemas schemas;
  job.sink = make_schema_collector(*job.sink, schemas);
  job.rehearsal = true;
  FileClaims claims;
  Summary summary;
  replay(job, open_archive(request.inputs, job.format, request.controls.chunk_bytes, claims), claims, request.controls,
         summary);
  return explain_graph(job) + explain_streams(summary, schemas, job.sink->tables().get());
}

}  // namespace distributary
