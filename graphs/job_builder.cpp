#include "graphs/job_builder.h"

#include <algorithm>
#include <utility>

#include "engine/base/names.h"
#include "engine/json/strings.h"
#include "graphs/output_name.h"
#include "graphs/registry.h"
#include "graphs/removal_surroundings.h"
#include "graphs/repeat_settings.h"
#include "graphs/table_stages.h"
#include "stages/add_time/from_column.h"
#include "stages/arrow_output/arrow_output.h"
#include "stages/custom/custom.h"
#include "stages/infer_schema/infer_schema.h"
#include "stages/singer_output/singer_output.h"

namespace distributary {
namespace {

template <class Type>
std::vector<std::string> names_of(std::span<const Type> types) {
  std::vector<std::string> names;
  names.reserve(types.size());
  for (const Type& type : types) names.emplace_back(type.name);
  return names;
}

// An item is `NAME: {settings}`, or the name alone.
void add_stage(Options& root, const Setting& item, const CustomStages& custom, Job& job) {
  if (!item.is_scalar() && (item.form != Setting::Form::map || item.children.size() != 1)) {
    root.refuse(
        {"each item of stages must be one stage, with its settings inside it",
         "write it as `- flatten: {max_depth: 2}`; settings on lines of their own are indented past the stage's name",
         item.place});
    return;
  }
  const std::string& name = item.is_scalar() ? item.text : item.children[0].key;
  const std::string& place = item.is_scalar() ? item.place : item.children[0].key_place;
  const auto type = std::ranges::find(stage_types(), name, &StageType::name);
  if (type == stage_types().end() && !custom.contains(name)) {
    std::vector<std::string> known = names_of(stage_types());
    for (const auto& [own_name, make] : custom) known.push_back(own_name);
    root.refuse({"unknown stage " + quote(name), suggest(name, known), place});
    return;
  }
  Options& options = item.is_scalar() ? root.empty_section(place) : root.section(item.children[0]);
  const std::optional<std::vector<std::string>> streams = options.texts("streams");
  if (streams && streams->empty())
    options.refuse("streams", "\"streams\" is empty", "list some, or leave it out to mean all streams");
  job.stages.push_back({type != stage_types().end() ? type->make(options) : make_custom(options, custom.at(name)), name,
                        place, streams.value_or(std::vector<std::string>())});
  if (!job.stages.back().stage) return;
  if (job.stages.back().stage->may_redact()) {
    for (size_t earlier = 0; earlier + 1 < job.stages.size(); ++earlier) {
      if (job.stages[earlier].stage) job.stages[earlier].stage->hide_values();
    }
  }
  for (const Rider& rider : job.stages.back().stage->riders()) {
    const auto make = std::ranges::find(stage_types(), rider.stage, &StageType::name)->make;
    job.stages.push_back(
        {make(root.section(*rider.settings)), rider.stage, rider.settings->place, rider.streams, rider.settings});
  }
}

void read_stages(Options& root, const CustomStages& custom, Job& job) {
  if (!root.has("stages")) return;
  const Setting& stages = *root.find("stages");
  if (stages.form != Setting::Form::list) {
    root.refuse("stages", "\"stages\" must be a list", "start each stage with a dash, as in `- flatten: {}`");
    return;
  }
  for (const Setting& item : stages.children) add_stage(root, item, custom, job);
}

void infer_missing_schemas(Job& job, const std::vector<std::string>& keys) {
  job.missing_schema = Schema::to_infer(keys);
  job.stages.push_back({make_infer_schema(), "infer", "", {}});
}

void read_input(Options& input, Job& job) {
  const InputFormat format = input.choice<InputFormat>("format", input_format_names).value_or(InputFormat::singer);
  const bool infers = input.index_in("missing_schema", {"fail", "infer"}) == 1U;
  const std::optional<std::vector<std::string>> keys = input.texts("key_properties");
  const std::optional<std::string> stream = input.text("stream");
  read_repeat_rules(input, job);
  if (stream && stream->empty()) input.refuse("stream", "\"stream\" is empty", "give it a name, or leave it out");
  if (format != InputFormat::singer) {
    read_bare_records(job, format, stream.value_or(default_bare_stream), keys.value_or(std::vector<std::string>()));
  } else if (stream) {
    input.refuse("stream", "\"stream\" only applies to bare records, as Singer messages name their own",
                 "remove it, or set format to jsonl or json");
  } else if (infers) {
    infer_missing_schemas(job, keys.value_or(std::vector<std::string>()));
  } else if (keys) {
    input.refuse("key_properties", "\"key_properties\" only applies to streams that have no SCHEMA",
                 "remove it, or set missing_schema: infer");
  }
}

void read_output(Options& output, OutputRequest request, Job& job) {
  if (request.on_messages || request.on_batch || request.on_table) {
    output.excuse_other_keys();
    job.sink = request.on_messages ? make_singer_output(output, request) : make_arrow_output(request);
    return;
  }
  const std::optional<std::string> own_path = output.path("path");
  if (!request.path) request.path = own_path;
  const std::optional<size_t> type = output.index_in("type", names_of(output_types()));
  if (!type && output.has("type")) output.excuse_other_keys();
  const OutputType& chosen = output_types()[type.value_or(0)];
  if (const std::optional<Problem> problem = check_output_name(request.path.value_or(""), chosen.name))
    output.refuse("path", problem->cause, problem->remedy);
  job.sink = chosen.make(output, request);
}

}  // namespace

void read_bare_records(Job& job, InputFormat format, std::string stream, const std::vector<std::string>& keys) {
  job.format = format;
  job.bare_stream = std::move(stream);
  infer_missing_schemas(job, keys);
}

Job build_job(const Setting& pipeline, const OutputRequest& output, const CustomStages& custom,
              std::chrono::system_clock::time_point start) {
  for (const StageType& type : stage_types()) {
    if (custom.contains(std::string(type.name)))
      throw Error::configuration({"a custom stage has the name of the stage " + quote(type.name), "rename it"});
  }
  OptionsReader reader;
  reader.start_of_run = start;
  Options& root = reader.open(pipeline);
  Job job;
  read_stages(root, custom, job);
  read_output(root.section("output"), output, job);
  complete_table_stages(root, job);
  read_input(root.section("input"), job);
  Options& errors = root.section("errors");
  job.reject_file = errors.path("reject_file");
  if (job.reject_file == "-")
    errors.refuse("reject_file", "the reject file cannot be stdout, which is for data", "name a file");
  reader.finish();
  surround_removals(pipeline, job);
  return job;
}

}  // namespace distributary
