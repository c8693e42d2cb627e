#include "engine/table/store.h"

#include <fmt/core.h>

#include "engine/json/strings.h"
#include "engine/schema/schema.h"

namespace distributary {

Lineage Lineage::from(const Json& json) {
  return {json["stream"].text(), json["source"].text(), json["unsplit_name"].text(), names_in(json["templates"])};
}

Json Lineage::json() const {
  return Json::object({{"stream", stream},
                       {"source", source},
                       {"unsplit_name", unsplit_name},
                       {"templates", Json::array({templates.begin(), templates.end()})}});
}

bool LoadedTable::may_use(const std::string& table, const std::optional<Lineage>& owner) const {
  if (is_declared && owner && owner->stream != lineage.stream) throw shared_table(table, owner->stream, lineage.stream);
  // A stream that only has an ACTIVATE_VERSION may not retire the rows of a table that it never loaded.
  return is_declared || (owner && owner->stream == lineage.stream);
}

Error shared_table(const std::string& table, const std::string& owner, const std::string& stream) {
  return Error::data({fmt::format("stream {} would go to the table {}, which is that of stream {}", quote(stream),
                                  quote(table), quote(owner)),
                      "rename one of them with a select stage; to share the table, give both the very same name"});
}

}  // namespace distributary
