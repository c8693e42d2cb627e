#include "graphs/summary_json.h"

#include <fmt/core.h>

#include <utility>

namespace distributary {

Json summary_json(const Summary& summary, std::chrono::duration<double> elapsed, const Error* failure) {
  Json streams = Json::object();
  for (const auto& [name, records] : summary.streams) streams.members().push_back({name, Json::integer(records)});
  Json notices = Json::object();
  for (const auto& [name, count] : summary.notices) notices.members().push_back({name, Json::integer(count)});
  Json misfits = Json::object();
  for (const auto& [table, columns] : summary.misfits) {
    Json counts = Json::object();
    for (const auto& [column, count] : columns) counts.members().push_back({column, count});
    misfits.members().push_back({table, std::move(counts)});
  }
  Json json = Json::object({{"status", failure == nullptr ? "done" : "failed"},
                            {"records", Json::object({{"read", Json::integer(summary.read())},
                                                      {"written", Json::integer(summary.written)},
                                                      {"filtered", Json::integer(summary.filtered)},
                                                      {"rejected", Json::integer(summary.rejected)},
                                                      {"superseded", Json::integer(summary.superseded)},
                                                      {"already_loaded", Json::integer(summary.already_loaded)}})},
                            {"streams", std::move(streams)},
                            {"notices", std::move(notices)},
                            {"misfits", std::move(misfits)},
                            {"left_out", Json::array({summary.left_out.begin(), summary.left_out.end()})},
                            {"input_bytes", Json::integer(summary.input_bytes)},
                            {"seconds", Json::number(fmt::format("{:.3f}", elapsed.count()))}});
  if (failure != nullptr) json.set("error", failure->what());
  return json;
}

Json summary_with_state(const Summary& summary, std::chrono::duration<double> elapsed) {
  Json json = summary_json(summary, elapsed, nullptr);
  json.set("state", summary.state ? Json(*summary.state) : Json());
  return json;
}

}  // namespace distributary
