#include "stages/delta/unity/pruner.h"

#include <fmt/core.h>

#include <map>

#include "stages/delta/unity/client.h"
#include "stages/delta/unity/marks.h"

namespace distributary::delta {

std::vector<std::string> prune_unity(const UnityTarget& target,
                                     const std::function<bool(const std::string& ref)>& is_gone) {
  UnityClient client;
  std::map<std::string, bool> gone;
  const auto is_left_over = [&](const Json& described) {
    if (!is_owned(described, target)) return false;
    const std::string ref = marked_ref(described);
    if (!gone.contains(ref)) gone[ref] = is_gone(ref);
    return gone[ref];
  };

  std::vector<std::string> dropped;
  const UnityReply schemas = client.list("schemas", {{"catalog_name", target.catalog}});
  schemas.require("list the schemas of " + target.catalog);
  for (const Json& schema : schemas.body.items()) {
    const bool is_ours = is_owned(schema, target);
    if (is_ours && !is_left_over(schema)) continue;
    const std::string& name = schema["name"].text();
    const std::string in_full = target.catalog + '.' + name;
    const UnityReply tables = client.list("tables", {{"catalog_name", target.catalog}, {"schema_name", name}});
    if (tables.is_missing() || (!is_ours && tables.response.status == 403)) continue;
    tables.require("list the tables of " + in_full);
    const size_t before = dropped.size();
    for (const Json& table : tables.body.items()) {
      // A clone of our table has its properties too, but is managed or in another schema.
      if (table["table_type"].text() != "EXTERNAL" || unity_schema_name(marked_ref(table)) != name) continue;
      if (!is_left_over(table)) continue;
      dropped.push_back(fmt::format("{}.{}", in_full, table["name"].text()));
      if (const UnityReply reply = client.drop("tables", dropped.back()); !reply.is_missing())
        reply.require("drop " + dropped.back());
    }
    if (is_ours && dropped.size() - before == tables.body.items().size()) {
      const UnityReply reply = client.drop("schemas", in_full);
      // Someone's volume or function may be in it.
      const bool is_in_use = reply.response.status == 400 || reply.response.status == 409;
      if (!reply.is_missing() && !is_in_use) reply.require("drop " + in_full);
    }
  }
  return dropped;
}

}  // namespace distributary::delta
