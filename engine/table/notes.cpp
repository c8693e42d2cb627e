#include "engine/table/notes.h"

namespace distributary {

TableNotes TableNotes::from(const Json& json) {
  TableNotes notes;
  for (const Json& fact : json["facts"].items()) notes.facts.insert(fact.text());
  const Json& versions = json["versions"];
  if (!versions.is(Kind::object)) return notes;
  notes.versions = {.active = versions["active"].to_integer(), .waiting = {}};
  if (const std::optional<int64_t> waiting = versions["waiting"].to_integer()) {
    notes.versions->waiting = {*waiting, static_cast<uint64_t>(versions["rows_before"].to_integer().value_or(0)),
                               versions["adopts"].text() == "true", versions["has_lost"].text() == "true"};
  }
  return notes;
}

Json TableNotes::json() const {
  Json json = Json::object();
  if (!facts.empty()) json.set("facts", Json::array({facts.begin(), facts.end()}));
  if (!versions) return json;
  Json& listed = json.set("versions", Json::object());
  if (versions->active) listed.set("active", *versions->active);
  if (const std::optional<WaitingVersion>& waiting = versions->waiting) {
    listed.set("waiting", waiting->version);
    listed.set("rows_before", waiting->rows_before);
    listed.set("adopts", waiting->adopts);
    listed.set("has_lost", waiting->has_lost);
  }
  return json;
}

}  // namespace distributary
