#include "graphs/spread.h"

#include <algorithm>
#include <filesystem>
#include <mutex>
#include <tuple>

#include "engine/base/names.h"
#include "engine/flow/replay.h"
#include "engine/json/settings_json.h"
#include "engine/spread/sync_wire.h"
#include "engine/spread/wire.h"
#include "engine/stage/count_ledger.h"
#include "engine/storage/s3_client.h"
#include "graphs/definition.h"
#include "graphs/job_builder.h"
#include "stages/archive/archive.h"
#include "stages/archive/input_paths.h"

namespace distributary {
namespace {

using Clock = std::chrono::system_clock;

// Makes `job` one that runs a part, and returns its sink.
PartSink& make_partial(Job& job, const Part& part, const Shipping& shipping) {
  job.sink =
      std::make_unique<PartSink>(static_cast<const BatchingSink&>(*job.sink), part.number, part.is_last, shipping);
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
  id_ = "spread-" + random_name();
  const Job checked = job();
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
  checked.sink->tables()->open();
}

Spread::Spread(std::string_view text) {
  forget_aws_settings();  // Spark keeps its Python workers from one job to the next.
  const Json json = parse_wire(text);
  settings_ = setting_from_wire(json["settings"]);
  if (!json["path"].is(Kind::null)) output_.path = json["path"].text();
  output_.reload = flag_in(json["reload"]);
  start_ = Clock::time_point(Clock::duration(number_in<Clock::rep>(json["start"])));
  id_ = json["id"].text();
}

std::string Spread::text() const {
  return Json::object({{"settings", to_wire(settings_)},
                       {"path", output_.path ? Json(*output_.path) : Json()},
                       {"reload", output_.reload},
                       {"start", start_.time_since_epoch().count()},
                       {"id", id_}})
      .dump();
}

Job Spread::job() const { return build_job(settings_, output_, {}, start_); }

std::vector<std::pair<std::string, uint64_t>> Spread::list(const std::vector<std::string>& inputs,
                                                           std::vector<std::string>& left_out) const {
  FileClaims claims;
  if (const std::optional<std::string> rejects = reject_file()) claims.will_write(*rejects, "the reject file");
  std::vector<std::pair<std::string, uint64_t>> files;
  for (const InputFile& file : expand_inputs({inputs.begin(), inputs.end()}, &left_out)) {
    if (!file.in_s3 && (!file.status || !S_ISREG(file.status->st_mode)))
      throw Error::configuration({"several machines cannot read a pipe", "save it to a file", file.path});
    files.emplace_back(file.path, file.in_s3 ? file.in_s3->size : static_cast<uint64_t>(file.status->st_size));
    if (file.is_local()) claims.will_read(file.path, file.status);
  }
  return files;
}

std::optional<std::string> Spread::local_folder() const {
  const Json settings = to_json(settings_);
  if (settings["output"]["type"].text() != "delta") return std::nullopt;
  const std::string path = output_.path.value_or(settings["output"]["path"].text());
  return is_in_s3(path) ? std::nullopt : std::optional(path);
}

Precedents Spread::condense(const Precedents& precedents) const {
  Job own = job();
  const PartSink& sink = make_partial(own, {0, false, {}}, {});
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
  PartSink& sink = make_partial(own, part, shipping);
  PartReport report;
  const RunControls controls{.threads = threads,
                             .warn = [&](const Problem& problem) { report.warnings.push_back(problem); }};
  const Precedents earlier(precedents.begin(), precedents.lower_bound({part.number, 0, 0}));
  FileClaims claims;
  try {
    std::vector<InputItem> items(part.files.begin(), part.files.end());
    if (items.empty()) items.emplace_back(Memory());  // A job may have written nothing but its marker.
    std::unique_ptr<Source> files = open_archive(items, own.format, controls.chunk_bytes, claims);
    replay(own, after_precedents(earlier, std::move(files)), claims, controls, report.summary);
  } catch (const Error& error) {
    report.failure = error;
  }
  report.precedents = std::move(sink.found);
  report.summary.state = sink.last_state;
  report.trace = sink.trace().dump();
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

CommitReport Spread::commit(const std::function<std::optional<std::string_view>()>& next_parcel,
                            std::string_view syncs) const {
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
  ParcelStack stack(store.limits.names_ignore_case, [&own](const std::string& name, bool is_batch_file) {
    return [name, format = is_batch_file ? InputFormat::jsonl : own.format] {
      return reopen_archive(expand_inputs({name}).front(), format);
    };
  });
  while (const std::optional<std::string_view> parcel = next_parcel()) stack.add(*parcel);
  std::unique_ptr<Batch> batch = stack.take();
  batch->syncs = outcomes_from_wire(parse_wire(syncs));
  for (const TableBatch& table : batch->tables) {
    if (table.lineage) std::ignore = store.find(table.lineage->stream);  // A store publishes the tables that it knows.
  }
  Progress progress;
  Loader loader(store, progress, output_, keep_rejects);
  const Mark::Key this_run{.bytes = 1, .load_id = id_};
  if (output_.reload) loader.load_only_once({.key = this_run, .complete = true, .file = id_});
  loader.submit(std::move(batch));
  loader.wait();
  store.finish();
  report.tables = loader.report();
  return report;
}

void add_part(Summary& whole, const Summary& part) {
  whole.written += part.written;
  whole.filtered += part.filtered;
  whole.rejected += part.rejected;
  whole.input_bytes += part.input_bytes;
  for (const auto& [name, count] : part.notices) whole.notices[name] += count;
  for (const auto& [table, columns] : part.misfits) {
    for (const auto& [column, count] : columns) whole.misfits[table][column] += count;
  }
  if (part.state) whole.state = part.state;
  // A part has met all the streams of those before it, and in the same order.
  for (size_t at = 0; at < part.streams.size(); ++at) {
    if (at == whole.streams.size()) whole.streams.push_back({part.streams[at].name, 0});
    whole.streams[at].records += part.streams[at].records;
  }
}

}  // namespace distributary
