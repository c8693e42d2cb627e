#include "stages/delta/features.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "engine/base/unicode.h"
#include "engine/json/strings.h"

namespace distributary::delta {
namespace {

// Most of these are only honoured while nothing in the table turns them on.
constexpr std::array<std::string_view, 10> known_features{
    "appendOnly",    "invariants",      "checkConstraints", "changeDataFeed",      "generatedColumns",
    "columnMapping", "identityColumns", "timestampNtz",     "vacuumProtocolCheck", "domainMetadata"};

struct Marker {
  std::string_view prefix;
  std::string_view feature;
};

constexpr std::array<Marker, 3> column_markers{{{"delta.invariants", "invariants"},
                                                {"delta.generationExpression", "generatedColumns"},
                                                {"delta.identity.", "identityColumns"}}};

[[noreturn]] void refuse(std::string_view feature, const std::string& table) {
  throw Error::data(
      {fmt::format("the Delta table uses the feature {}, which distributary cannot honour", printable(feature)),
       "write to a new table, or drop the feature from this one", table});
}

void check_columns(const Json& schema, const std::string& table) {
  for (const auto& [name, value] : schema["metadata"].members()) {
    for (const Marker& marker : column_markers) {
      if (name.starts_with(marker.prefix)) refuse(marker.feature, table);
    }
  }
  for (const Json& field : schema["fields"].items()) check_columns(field, table);
  for (const char* inner : {"type", "elementType", "keyType", "valueType"}) {
    if (schema[inner].is(Kind::object)) check_columns(schema[inner], table);
  }
}

bool is_on(const Json& metadata, std::string_view property) {
  return equal_ignoring_ascii_case(metadata["configuration"][property].text(), "true");
}

}  // namespace

void check_writable(const Json& protocol, const Json& metadata, const std::string& table) {
  for (const auto& [name, latest] : {std::pair("minReaderVersion", 3), std::pair("minWriterVersion", 7)}) {
    if (protocol[name].to_integer().value_or(latest + 1) > latest)
      refuse(fmt::format("{} {}", name, protocol[name].text()), table);
  }
  for (const char* list : {"readerFeatures", "writerFeatures"}) {
    for (const Json& feature : protocol[list].items()) {
      if (std::ranges::count(known_features, feature.text()) == 0) refuse(feature.text(), table);
    }
  }
  for (const auto& [name, value] : metadata["configuration"].members()) {
    if (name.starts_with("delta.constraints.")) refuse("checkConstraints", table);
    if (name == "delta.columnMapping.mode" && !equal_ignoring_ascii_case(value.text(), "none"))
      refuse("columnMapping", table);
  }
  check_columns(Json::parse(metadata["schemaString"].text()).value_or(Json()), table);
}

void check_rows_removable(const Json& metadata, const std::string& table) {
  for (const auto& [property, feature] :
       {std::pair("delta.appendOnly", "appendOnly"), std::pair("delta.enableChangeDataFeed", "changeDataFeed")}) {
    if (!is_on(metadata, property)) continue;
    throw Error::data(
        {fmt::format("this load would change stored rows, but the Delta table uses the feature {}", feature),
         fmt::format("use mode append, with manage_schema's widen set to false; or turn {} off", property), table});
  }
}

}  // namespace distributary::delta
