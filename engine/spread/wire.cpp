#include "engine/spread/wire.h"

#include <stdexcept>
#include <utility>

#include "engine/schema/schema.h"
#include "engine/table/column_notes.h"

namespace distributary {

Json parse_wire(std::string_view text) {
  std::optional<Json> json = Json::parse(text);
  if (!json) throw std::runtime_error("a message from another process of this run is damaged");
  return std::move(*json);
}

Json to_wire(const Table& table) {
  Json columns = Json::array();
  for (uint32_t at = 0; at < table.size(); ++at) {
    const Column& column = table[at];
    const auto& [base, size, scale, native] = column.type;
    Json notes = Json::object();
    write_notes(column, notes);
    columns.items().push_back(Json::array({column.name, static_cast<int>(base), size, scale, native, std::move(notes),
                                           column.required, column.has_default, column.generated}));
  }
  Json unique_keys = Json::array();
  for (const std::vector<std::string>& key : table.unique_keys) unique_keys.items().push_back(list_of(key));
  return Json::object({{"columns", std::move(columns)},
                       {"key", table.key ? list_of(*table.key) : Json()},
                       {"timestamp_column", table.timestamp_column},
                       {"is_stored", table.is_stored},
                       {"unique_keys", std::move(unique_keys)}});
}

Table table_from_wire(const Json& json, bool names_ignore_case) {
  Table table(names_ignore_case);
  for (const Json& listed : json["columns"].items()) {
    const std::vector<Json>& parts = listed.items();
    Column column{.name = parts[0].text(),
                  .type = {static_cast<ColumnType::Base>(number_in(parts[1])), number_in<int32_t>(parts[2]),
                           number_in<int32_t>(parts[3]), parts[4].text()},
                  .required = flag_in(parts[6]),
                  .has_default = flag_in(parts[7]),
                  .generated = flag_in(parts[8])};
    read_notes(parts[5], column);
    table.add(std::move(column));
  }
  if (!json["key"].is(Kind::null)) table.key = names_in(json["key"]);
  table.timestamp_column = json["timestamp_column"].text();
  table.is_stored = flag_in(json["is_stored"]);
  for (const Json& key : json["unique_keys"].items()) table.unique_keys.push_back(names_in(key));
  return table;
}

Json to_wire(const Summary& summary) {
  Json streams = Json::object();
  for (const auto& [name, records] : summary.streams) streams.members().push_back({name, records});
  Json notices = Json::object();
  for (const auto& [name, count] : summary.notices) notices.members().push_back({name, count});
  Json misfits = Json::array();
  for (const auto& [table, columns] : summary.misfits) {
    for (const auto& [column, count] : columns) misfits.items().push_back(Json::array({table, column, count}));
  }
  return Json::array({summary.written, summary.filtered, summary.rejected, summary.input_bytes, std::move(streams),
                      std::move(notices), summary.state ? Json(*summary.state) : Json(), std::move(misfits),
                      summary.already_loaded});
}

Summary summary_from_wire(const Json& json) {
  const std::vector<Json>& parts = json.items();
  Summary summary;
  summary.written = number_in(parts[0]);
  summary.filtered = number_in(parts[1]);
  summary.rejected = number_in(parts[2]);
  summary.input_bytes = number_in(parts[3]);
  for (const auto& [name, records] : parts[4].members()) summary.streams.push_back({name, number_in(records)});
  for (const auto& [name, count] : parts[5].members()) summary.notices[name] = number_in(count);
  summary.already_loaded = number_in(parts[8]);
  if (!parts[6].is(Kind::null)) summary.state = parts[6].text();
  for (const Json& misfit : parts[7].items())
    summary.misfits[misfit.items()[0].text()][misfit.items()[1].text()] = number_in(misfit.items()[2]);
  return summary;
}

Json to_wire(const Setting& setting) {
  const auto& [form, text, children, key, place, key_place] = setting;
  Json listed = Json::array();
  for (const Setting& child : children) listed.items().push_back(to_wire(child));
  Json json = Json::array({static_cast<int>(form), text, key, place, key_place});
  json.items().push_back(std::move(listed));
  return json;
}

Setting setting_from_wire(const Json& json) {
  const std::vector<Json>& parts = json.items();
  Setting setting{static_cast<Setting::Form>(number_in(parts[0])),
                  parts[1].text(),
                  {},
                  parts[2].text(),
                  parts[3].text(),
                  parts[4].text()};
  for (const Json& child : parts[5].items()) setting.children.push_back(setting_from_wire(child));
  return setting;
}

}  // namespace distributary
