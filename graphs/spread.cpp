#include "graphs/spread.h"

#include <algorithm>
#include <filesystem>
#include <mutex>
#include <tuple>

#include "engine/flow/replay.h"
#include "engine/json/settings_json.h"
#include "engine/spread/sync_wire.h"
#include "engine/spread/wire.h"
#include "engine/stage/count_ledger.h"
#include "engine/storage/s3_client.h"
#include "engine/table/history/planned_source.h"
#include "graphs/definition.h"
#include "graphs/job_builder.h"
#include "graphs/repeat_settings.h"
#include "stages/archive/archive.h"

namespace distributary {
namespace {

using Clock = std::chrono::system_clock;

// Makes `job` one that runs a part, and returns its sink.
PartSink& make_partial(Job& job, const SkippedText& skipped, const Part& part, const Shipping& shipping) {
  job.sink = std::make_unique<PartSink>(static_cast<const BatchingSink&>(*job.sink), job.format, skipped, part.number,
                                        part.is_last, shipping);
  job.has_skipped_records = skipped.counts.written + skipped.counts.filtered != 0;
  job.rehearsal = true;
  job.input_goes_on = !part.is_last || shipping.committers == 0;
  // A record may only seem bad, for want of a SCHEMA that is yet to be found.
  if (shipping.committers == 0 && !job.reject_file) job.reject_file = "/dev/null";
  return static_cast<PartSink&>(*job.sink);
}

}  // namespace

Spread::Spread(const Pipeline& pipeline, const OutputRequest& output)
    : settings_(pipeline.definition().settings), output_{.path = output.path, .reload = output.reload} {
  forget_aws_settings();
  Job checked = build_job(settings_, output_, {}, start_);
  if (dynamic_cast<const BatchingSink*>(checked.sink.get()) == nullptr) {
    throw Error::configuration({"only a pipeline that writes tables can be spread over several machines",
                                "set output.type to delta or postgres, or run it on one machine"});
  }
  for (const PlacedStage& placed : checked.stages) {
    if (dynamic_cast<const CountLedger*>(placed.stage->ledger()) == nullptr) continue;
    throw Error::configuration(
        {placed.name + " counts the records from the start of the archive, for incremental_time or random values, "
                       "so it cannot be spread over several machines",
         "make the value from the record, with md5() for instance, or run it on one machine", placed.place});
  }
  FileClaims claims;
  if (checked.reject_file) claims.will_write(*checked.reject_file, "the reject file");
  claim_settings_files(pipeline.definition(), checked, claims);
  fingerprint_stages(settings_, checked);
  stages_ = checked.load_rules.stages;
  names_key_ = checked.load_rules.names_key;
}

Spread::Spread(std::string_view text) {
  forget_aws_settings();  // Spark keeps its Python workers from one job to the next.
  const Json json = parse_wire(text);
  settings_ = setting_from_wire(json["settings"]);
  if (!json["path"].is(Kind::null)) output_.path = json["path"].text();
  output_.reload = flag_in(json["reload"]);
  start_ = Clock::time_point(Clock::duration(number_in<Clock::rep>(json["start"])));
  stages_ = std::stoull(json["stages"].text());
  names_key_ = flag_in(json["names_key"]);
  skipped.counts.written = number_in(json["skipped_records"]);
  skipped.unversioned = names_in(json["unversioned"]);
}

std::string Spread::text() const {
  return Json::object({{"settings", to_wire(settings_)},
                       {"path", output_.path ? Json(*output_.path) : Json()},
                       {"reload", output_.reload},
                       {"start", start_.time_since_epoch().count()},
                       {"stages", stages_},
                       {"names_key", names_key_},
                       {"skipped_records", skipped.counts.written + skipped.counts.filtered},
                       {"unversioned", list_of(skipped.unversioned)}})
      .dump();
}

Job Spread::job() const {
  Job own = build_job(settings_, output_, {}, start_);
  own.load_rules = with_output(own.load_rules, *own.sink->tables(), output_);
  own.load_rules.stages = stages_;
  own.load_rules.names_key = names_key_;
  return own;
}

std::optional<std::string> Spread::local_folder() const {
  const Json settings = to_json(settings_);
  if (settings["output"]["type"].text() != "delta") return std::nullopt;
  const std::string path = output_.path.value_or(settings["output"]["path"].text());
  return is_in_s3(path) ? std::nullopt : std::optional(path);
}

Precedents Spread::condense(const Precedents& precedents) const {
  Job own = job();
  const PartSink& sink = make_partial(own, skipped, {0, false, {}}, {});
  FileClaims claims;
  Summary summary;
  bool has_failed = false;
  try {
    replay(own, after_precedents(precedents, nullptr), claims, {.threads = 1}, summary);
  } catch (const Error&) {
    has_failed = true;  // The part that has that line says so, with its place.
  }
  Precedents needed;
  auto precedent = precedents.begin();
  for (size_t at = 0; at < sink.still_precedents.size(); ++at, ++precedent) {
    if (sink.still_precedents[at]) needed.insert(*precedent);
  }
  if (has_failed) needed.insert(precedent, precedents.end());
  return needed;
}

PartReport Spread::run(const Part& part, const Precedents& precedents, const Shipping& shipping, size_t threads) const {
  Job own = job();
  PartSink& sink = make_partial(own, skipped, part, shipping);
  PartReport report;
  const RunControls controls{.threads = threads,
                             .warn = [&](const Problem& problem) { report.warnings.push_back(problem); }};
  const Precedents earlier(precedents.begin(), precedents.lower_bound({part.number, 0, 0}));
  FileClaims claims;
  OpenHistory history(*sink.store, true);
  Planning planning(history, own.load_rules, nullptr, part.number + 1);
  planning.reads_whole_files = true;  // Spark may run this part again while others' rows are being committed.
  auto step = part.steps.begin();
  const auto next_step = [&] {
    return step != part.steps.end() ? std::optional(unpack_wire<PlanStep>(*step++)) : std::nullopt;
  };
  try {
    std::unique_ptr<Source> files =
        planned_source(empty_archive(own.format, controls.chunk_bytes, claims), next_step, planning);
    replay(own, after_precedents(earlier, std::move(files)), claims, controls, report.summary);
  } catch (const Error& error) {
    report.failure = error;
  }
  report.precedents = std::move(sink.found);
  report.summary.state = sink.last_state;
  report.trace = sink.trace().dump();
  report.findings = packed(sink.take_findings());
  return report;
}

std::string Spread::follow_syncs(const std::vector<std::string>& traces) const {
  Syncs syncs;
  uint64_t origin = 0;
  for (const std::string& part : traces) {
    uint64_t end = 0;
    for (const TraceEntry& entry : trace_from_wire(parse_wire(part))) {
      syncs.add(entry, origin);
      end = std::max(end, entry.last + 1);
    }
    origin += end;
  }
  if (!syncs.may_finish_others()) return to_wire(syncs.finish({})).dump();
  const std::shared_ptr<TableStore> store = job().sink->tables();
  store->open();
  return to_wire(syncs.finish(store->survey())).dump();
}

CommitReport Spread::commit(const std::function<std::optional<std::string_view>()>& next_parcel, std::string_view syncs,
                            std::string_view recorded) const {
  const Job own = job();
  TableStore& store = *own.sink->tables();
  CommitReport report;
  std::mutex mutex;
  store.goes_on_after_refusals = own.reject_file.has_value();
  store.warn = [&](const Problem& problem) {
    const std::lock_guard lock(mutex);
    report.warnings.push_back(problem);
  };
  const Loader::KeepRejects keep_rejects = [&](std::string_view lines) {
    const std::lock_guard lock(mutex);
    report.rejects += lines;
  };
  store.open();
  ParcelStack stack(store.limits.names_ignore_case);
  while (const std::optional<std::string_view> parcel = next_parcel()) stack.add(*parcel);
  std::unique_ptr<Batch> batch = stack.take();
  batch->syncs = outcomes_from_wire(parse_wire(syncs));
  for (const TableBatch& table : batch->tables) {
    if (table.lineage) std::ignore = store.find(table.lineage->stream);  // A store publishes the tables that it knows.
  }
  OpenHistory history(store);
  SkippingRules rules{history, own.load_rules};
  std::tie(batch->segments, rules.redo_order) = unpack_wire<std::pair<RecordedSegments, RedoOrder>>(recorded);
  Loader loader(rules, nullptr, {}, keep_rejects);
  if (output_.reload) loader.load_only_once();
  loader.submit(std::move(batch));
  loader.wait();
  store.finish();
  report.tables = loader.report();
  return report;
}

}  // namespace distributary
