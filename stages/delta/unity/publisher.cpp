#include "stages/delta/unity/publisher.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "engine/json/strings.h"
#include "stages/delta/unity/client.h"
#include "stages/delta/unity/columns.h"
#include "stages/delta/unity/marks.h"

namespace distributary::delta {
namespace {

// Databricks' quota of tables in a schema, and of schemas in a catalog.
constexpr size_t quota = 10'000;

bool is_same_table(const Json& left, const Json& right) {
  return without_final_slashes(left["storage_location"].text()) ==
             without_final_slashes(right["storage_location"].text()) &&
         same_columns(left["columns"], right["columns"]);
}

// What is needed to create a table again, without what the server added to it.
Json definition_of(Json table) {
  static const std::vector<std::string> kept{"name",       "catalog_name",       "schema_name",
                                             "table_type", "data_source_format", "storage_location",
                                             "columns",    "properties",         "comment"};
  std::erase_if(table.members(), [](const Json::Member& member) {
    return member.value.is(Kind::null) || std::ranges::find(kept, member.name) == kept.end();
  });
  return table;
}

class Publisher {
 public:
  explicit Publisher(const UnityTarget& target) : target_(target), schema_(unity_schema_name(target.ref)) {}

  void publish(std::span<const UnityTable> tables) {
    std::map<std::string, Json> wanted = define(tables);
    UnityReply listed = client_.list("tables", {{"catalog_name", target_.catalog}, {"schema_name", schema_}});
    if (!listed.is_missing()) listed.require("list the tables of " + schema_in_full());

    size_t total = listed.body.items().size() + wanted.size();
    std::vector<Problem> refusals;
    for (const Json& present : listed.body.items()) {
      const auto found = wanted.find(present["name"].text());
      if (found == wanted.end()) continue;
      --total;
      if (is_same_table(present, found->second)) {
        wanted.erase(found);
      } else if (std::optional<Problem> refusal = why_not_replace(present, found->second)) {
        refusals.push_back(std::move(*refusal));
      }
    }
    if (total > quota && total > listed.body.items().size()) {
      refusals.push_back({fmt::format("{} would have {} tables, and the quota is {}", schema_in_full(), total, quota),
                          "register fewer tables, or spread them over several refs or catalogs"});
    }
    if (!refusals.empty()) throw Error(Error::Blame::data, std::move(refusals));

    if (listed.is_missing()) create_schema();
    for (const auto& [name, definition] : wanted) register_table(definition);
  }

 private:
  [[nodiscard]] std::string schema_in_full() const { return target_.catalog + '.' + schema_; }
  [[nodiscard]] std::string in_full(const Json& table) const { return schema_in_full() + '.' + table["name"].text(); }

  [[nodiscard]] std::map<std::string, Json> define(std::span<const UnityTable> tables) const {
    std::map<std::string, Json> definitions;
    for (const UnityTable& table : tables) {
      const std::string name = unity_table_name(table.name);
      if (definitions.contains(name)) {
        throw Error::configuration(
            {fmt::format("{} and another table would both be {}.{}", quote(table.name), schema_in_full(), name),
             "rename one: Unity Catalog's names have no capitals and no -"});
      }
      definitions[name] = Json::object({{"name", name},
                                        {"catalog_name", target_.catalog},
                                        {"schema_name", schema_},
                                        {"table_type", "EXTERNAL"},
                                        {"data_source_format", "DELTA"},
                                        {"storage_location", uri_of(table.location)},
                                        {"columns", unity_columns(table.metadata)},
                                        {"properties", make_marks(target_, table.order)}});
    }
    return definitions;
  }

  [[nodiscard]] std::optional<Problem> why_not_replace(const Json& present, const Json& wanted) const {
    if (!is_owned(present, target_) || present["table_type"].text() != "EXTERNAL") {
      return Problem{fmt::format("the table {} exists, and was not registered from this source", in_full(wanted)),
                     "drop it yourself if it may go, or use another catalog, ref or name"};
    }
    if (target_.allow_older || !is_older(wanted, present)) return std::nullopt;
    return Problem{fmt::format("the table {} already shows a newer commit", in_full(wanted)),
                   "pass --allow-older to move it back"};
  }

  void create_schema() {
    const UnityReply schemas = client_.list("schemas", {{"catalog_name", target_.catalog}});
    schemas.require("list the schemas of " + target_.catalog);
    if (schemas.body.items().size() >= quota) {
      throw Error::data({fmt::format("the catalog {} has reached the quota of {} schemas", target_.catalog, quota),
                         "drop those of refs that are gone with distributary export --prune, or use another catalog"});
    }
    const UnityReply created = client_.create(
        "schemas",
        Json::object({{"name", schema_}, {"catalog_name", target_.catalog}, {"properties", make_marks(target_)}}));
    if (!created.already_exists()) created.require("create the schema " + schema_in_full());
  }

  // No API moves a table, so it is dropped and made again. Another run may do the same at once, so each round looks
  // afresh at what is there.
  void register_table(const Json& wanted) {
    const std::string name = in_full(wanted);
    for (int round = 0; round < 5; ++round) {
      const UnityReply present = client_.get("tables", name);
      if (!present.is_missing()) {
        present.require("read the table " + name);
        if (is_same_table(present.body, wanted)) return;
        if (std::optional<Problem> refusal = why_not_replace(present.body, wanted)) throw Error::data(*refusal);
        if (const UnityReply dropped = client_.drop("tables", name); !dropped.is_missing())
          dropped.require("replace the table " + name);
      }
      const UnityReply created = client_.create("tables", wanted);
      if (created.ok()) return;
      if (created.already_exists()) continue;
      Problem problem = created.problem("create the table " + name);
      if (present.ok()) problem.cause += restore(present.body);
      throw Error::data(std::move(problem));
    }
    throw Error::data({fmt::format("others keep replacing the table {}", name), "run again once they have finished"});
  }

  // Says how it went.
  std::string restore(const Json& table) {
    if (client_.create("tables", definition_of(table)).ok()) return "; its old definition is restored";
    return "; nor could its old definition be restored, whose location was " + table["storage_location"].text();
  }

  const UnityTarget& target_;
  std::string schema_;
  UnityClient client_;
};

}  // namespace

std::optional<UnityTarget> read_unity_options(Options& output) {
  if (!output.has("unity")) return std::nullopt;
  UnityTarget target{"", "main"};
  if (output.find("unity")->is_scalar()) {
    target.catalog = output.text("unity").value_or("");
  } else {
    Options& unity = output.section("unity");
    if (!unity.require("catalog", "analytics")) return std::nullopt;
    if (unity.has("ref") && unity.has("schema"))
      unity.refuse("schema", R"("schema" is another name for "ref")", "keep one of them");
    target.catalog = unity.text("catalog").value_or("");
    target.ref = unity.text("ref").value_or(unity.text("schema").value_or(target.ref));
  }
  if (target.catalog.empty() || target.ref.empty() || target.catalog.find('.') != std::string::npos) {
    output.refuse("unity", "the catalog or the ref is empty, or the catalog has a dot",
                  "write it as unity: {catalog: analytics, ref: main}");
  }
  return target;
}

void require_unity_catalog(const UnityTarget& target) {
  UnityClient().get("catalogs", target.catalog).require("open the catalog " + target.catalog);
}

void publish_to_unity(const UnityTarget& target, std::span<const UnityTable> tables) {
  if (!tables.empty()) Publisher(target).publish(tables);
}

}  // namespace distributary::delta
