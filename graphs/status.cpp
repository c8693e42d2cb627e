#include "graphs/status.h"

#include <fmt/chrono.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <span>
#include <unordered_map>
#include <vector>

#include "engine/json/strings.h"
#include "engine/storage/s3_client.h"
#include "engine/table/batching_sink.h"
#include "graphs/definition.h"
#include "graphs/job_builder.h"
#include "graphs/repeat_settings.h"
#include "stages/archive/archive.h"

namespace distributary {
namespace {

Json time_at(uint64_t seconds) { return fmt::format("{:%FT%TZ}", fmt::gmtime(static_cast<std::time_t>(seconds))); }

Json last_loads(const History& history) {
  constexpr size_t most_loads = 10;
  Json loads = Json::array();
  for (const KnownLoad& load : history.loads | std::views::reverse | std::views::take(most_loads)) {
    loads.items().push_back(Json::object({{"time", time_at(load.time)},
                                          {"records", load.records},
                                          {"finished", load.outcome == LoadOutcome::finished}}));
  }
  return loads;
}

// Those of which it lacks something that was read for it, but for those whose place another has taken.
size_t inputs_lacked(const History& history, Holdings& holdings) {
  std::set<InputId> inputs;
  holdings.owed().for_each([&](uint32_t number) {
    const KnownSegment& segment = history.segments[number];
    if (number < history.old_marks.size() || inputs.contains(segment.input)) return;
    const KnownInput& input = history.inputs[segment.input];
    if (input.last_file != nullptr && history.file_at(input.last_file->path) == input.last_file &&
        !holdings.coverage(input, segment.range()).includes(segment))
      inputs.insert(segment.input);
  });
  return inputs.size();
}

Json table_list(OpenHistory& history) {
  const History& known = history.known();
  std::set<std::string> streams;
  for (const KnownTable& table : history.store.survey()) streams.insert(table.lineage.stream);
  for (const HistoryTable& table : known.tables) streams.insert(table.stream);
  std::map<std::string, MarkedTable> stored;
  for (MarkedTable& table : history.store.look_up(std::vector(streams.begin(), streams.end())))
    stored.emplace(table.lineage.stream, table);

  Json tables = Json::array();
  for (const std::string& stream : streams) {
    const bool exists = stored.contains(stream);
    const MarkedTable& table = stored[stream];
    Json& row =
        tables.items().emplace_back(Json::object({{"table", history.store.table_name(stream)}, {"stream", stream}}));
    try {
      Holdings holdings = history.holdings_of(stream, table.marks);
      const size_t lacked = inputs_lacked(known, holdings);
      row.set("state", !exists ? "absent" : lacked != 0 ? "behind" : "current");
      row.set("inputs_lacking", lacked);
    } catch (const Error&) {
      row.set("state", "parted");
    }
    const TableNotes::Versions versions = table.notes.versions.value_or(TableNotes::Versions());
    if (versions.active) row.set("active_version", *versions.active);
    if (versions.waiting) row.set("waiting_version", versions.waiting->version);
  }
  return tables;
}

std::string identity_of(const Recognition& file) {
  switch (file.verdict) {
    case Verdict::pipe:
      return file.input ? "a pipe with a load id; what was loaded under that is skipped" : "a pipe";
    case Verdict::named_twice:
      return "named twice";
    case Verdict::unchanged:
      return "unchanged";
    case Verdict::in_place:
      return "starts with what was loaded from its place";
    case Verdict::moved:
      return "moved, rotated or fetched again from " + printable(file.other);
    case Verdict::skipped_copy:
      return "a copy of " + printable(file.other);
    case Verdict::migrated:
      return "an earlier release has loaded its start, which is skipped";
    case Verdict::snapshot:
      return fmt::format("repeats {}; it is the next snapshot{}", printable(file.other),
                         file.unless_keyed ? " if all its tables have keys, and else the run stops" : "");
    case Verdict::small_repeat:
      return "new, though it repeats a few records of " + printable(file.other);
    case Verdict::loaded_copy:
      return "repeats " + printable(file.other);
    case Verdict::emptied:
      return "empty";
    case Verdict::loaded_edit:
      return "edited";
    case Verdict::skipped_edit:
    case Verdict::stops_run:
      return file.problem.value_or(Problem()).cause;
    default:
      return "new";
  }
}

const char* reason_to_read(Need need) {
  switch (need) {
    case Need::versions:
      return "its versions or its STATE must be read again";
    case Need::settings:
      return "the settings did not fit it in the last run";
    case Need::gaps:
      return "it has rejected lines";
    case Need::table:
      return "a table lacks some of it";
    default:
      return "the pipeline has changed";
  }
}

Json input_list(const Plan& plan, bool has_parted_table) {
  struct Work {
    Need old = Need::none;
    std::optional<uint64_t> new_from;
  };
  std::unordered_map<const Recognition*, Work> works;
  for (const TextPart& part : plan.parts()) {
    Work& work = works[part.file];
    if (part.need == Need::new_text) work.new_from = part.from.bytes;
    if (part.need != Need::new_text) work.old = std::max(work.old, part.need);
  }
  Json inputs = Json::array();
  for (const Recognition* file : plan.files()) {
    const auto [old, new_from] = file->verdict == Verdict::named_twice ? Work() : works[file];
    const char* action = file->verdict == Verdict::stops_run                       ? "stop"
                         : old != Need::none || file->verdict == Verdict::migrated ? "reread"
                         : !new_from                                               ? "skip"
                         : *new_from == 0                                          ? "load"
                                                                                   : "continue";
    std::string reason = identity_of(*file);
    if (old != Need::none) reason += fmt::format(", but {}", reason_to_read(old));
    if (has_parted_table && new_from) reason += "; the run stops if it reaches a parted table";
    Json& row =
        inputs.items().emplace_back(Json::object({{"file", file->file.name}, {"action", action}, {"reason", reason}}));
    if (new_from.value_or(0) != 0) row.set("from_byte", *new_from);
    if (file->problem) row.set("remedy", file->problem->remedy);
  }
  return inputs;
}

}  // namespace

Json status_of(const Pipeline& pipeline, const RunRequest& request) {
  forget_aws_settings();
  const Pipeline::Definition& definition = pipeline.definition();
  Job job = build_job(definition.settings, request.output, definition.custom);
  if (dynamic_cast<const BatchingSink*>(job.sink.get()) == nullptr || !job.sink->tables()) {
    throw Error::configuration(
        {"only a pipeline that loads tables has a status", "set output.type to delta or postgres, or use explain"});
  }
  fingerprint_stages(definition.settings, job);
  TableStore& store = *job.sink->tables();
  store.only_looks = true;
  store.open();
  OpenHistory history(store, true);
  Json status = Json::object({{"destination", store.describe()},
                              {"tables", table_list(history)},
                              {"loads", last_loads(history.known())},
                              {"inputs", Json::array()}});
  if (request.inputs.empty()) return status;
  FileClaims claims;
  const std::unique_ptr<Source> archive =
      open_archive(request.inputs, job.format, request.controls.chunk_bytes, claims);
  Planning planning(history, with_output(job.load_rules, store, request.output), nullptr);
  const auto is_parted = [](const Json& table) { return table["state"].text() == "parted"; };
  const bool has_parted_table = std::ranges::any_of(status["tables"].items(), is_parted);
  try {
    status.set("inputs", input_list(Plan(planning, *archive->files()), has_parted_table));
  } catch (const Error& error) {
    const Problem& problem = error.problems().front();
    for (const StampedFile& file : archive->files()->list()) {
      status.find("inputs")->items().push_back(Json::object(
          {{"file", file.name}, {"action", "stop"}, {"reason", problem.cause}, {"remedy", problem.remedy}}));
    }
  }
  return status;
}

std::string status_as_text(const Json& status) {
  std::string text = status["destination"].text() + "\n\nTables\n";
  for (const Json& table : status["tables"].items()) {
    text += fmt::format("  {:8}  {}", table["state"].text(), printable(table["table"].text()));
    if (const int64_t lacked = table["inputs_lacking"].to_integer().value_or(0); lacked != 0)
      text += fmt::format("; lacks rows of {} input{}", lacked, lacked == 1 ? "" : "s");
    if (const Json* version = table.find("waiting_version")) text += "; version " + version->text() + " waits";
    text += '\n';
  }
  if (status["tables"].items().empty()) text += "  none\n";
  text += "\nLast loads\n";
  for (const Json& load : status["loads"].items()) {
    text += fmt::format("  {}  {:10}  {} records\n", load["time"].text(),
                        load["finished"] == Json(true) ? "finished" : "unfinished", load["records"].text());
  }
  if (status["loads"].items().empty()) text += "  none\n";
  if (!status["inputs"].items().empty()) text += "\nInputs\n";
  for (const Json& input : status["inputs"].items()) {
    text += fmt::format("  {:8}  {}: {}\n", input["action"].text(), printable(input["file"].text()),
                        input["reason"].text());
    if (const Json* remedy = input.find("remedy")) text += fmt::format("{:12}help: {}\n", "", remedy->text());
  }
  return text;
}

}  // namespace distributary
