#include "engine/spread/sync_wire.h"

#include <optional>

#include "engine/spread/wire.h"

namespace distributary {
namespace {

Json problem_to_wire(const std::optional<Problem>& problem) {
  return problem ? Json::array({problem->cause, problem->remedy, problem->place}) : Json();
}

std::optional<Problem> problem_from_wire(const Json& json) {
  const std::vector<Json>& parts = json.items();
  return parts.empty() ? std::nullopt : std::optional(Problem{parts[0].text(), parts[1].text(), parts[2].text()});
}

}  // namespace

Json to_wire(std::span<const TraceEntry> trace) {
  Json json = Json::array();
  for (const auto& [sort, source, first, last, version, records] : trace)
    json.items().push_back(Json::array({static_cast<int>(sort), source, first, last, version, records}));
  return json;
}

std::vector<TraceEntry> trace_from_wire(const Json& json) {
  std::vector<TraceEntry> trace;
  for (const Json& entry : json.items()) {
    const std::vector<Json>& parts = entry.items();
    trace.push_back({static_cast<TraceEntry::Sort>(number_in(parts[0])), parts[1].text(), number_in(parts[2]),
                     number_in(parts[3]), number_in<int64_t>(parts[4]), number_in(parts[5])});
  }
  return trace;
}

Json to_wire(const SyncOutcomes& outcomes) {
  Json json = Json::array();
  for (const auto& [sync, outcome] : outcomes) {
    const auto& [has_finished, may_be_periodic, has_messages, was_announced, has_lost] = outcome;
    json.items().push_back(
        Json::array({sync.first, sync.second, has_finished, may_be_periodic, has_messages, was_announced, has_lost}));
  }
  return json;
}

SyncOutcomes outcomes_from_wire(const Json& json) {
  SyncOutcomes outcomes;
  for (const Json& outcome : json.items()) {
    const std::vector<Json>& parts = outcome.items();
    outcomes[{parts[0].text(), number_in<int64_t>(parts[1])}] = {
        flag_in(parts[2]), flag_in(parts[3]), flag_in(parts[4]), flag_in(parts[5]), flag_in(parts[6])};
  }
  return outcomes;
}

Json to_wire(const LoadReport& report) {
  Json json = Json::object();
  for (const auto& [stream, table] : report) {
    const auto& [rows, superseded, outdated, already_loaded, in_doubt, refused, withheld, first_refusal, unfinished] =
        table;
    json.members().push_back(
        {stream, Json::array({rows, superseded, outdated, already_loaded, in_doubt, refused, withheld,
                              problem_to_wire(first_refusal), problem_to_wire(unfinished)})});
  }
  return json;
}

LoadReport report_from_wire(const Json& json) {
  LoadReport report;
  for (const auto& [stream, table] : json.members()) {
    const std::vector<Json>& parts = table.items();
    report[stream] = {number_in(parts[0]), number_in(parts[1]),         number_in(parts[2]),
                      number_in(parts[3]), number_in(parts[4]),         number_in(parts[5]),
                      number_in(parts[6]), problem_from_wire(parts[7]), problem_from_wire(parts[8])};
  }
  return report;
}

}  // namespace distributary
