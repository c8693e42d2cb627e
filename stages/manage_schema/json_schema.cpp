#include "stages/manage_schema/json_schema.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "stages/manage_schema/numbers.h"

namespace distributary {
namespace {

using Base = ColumnType::Base;

// The format that every kind of string in the schema has.
std::string format_of(const Json& property) {
  if (property["format"].is(Kind::string)) return property["format"].text();
  std::optional<std::string> shared;
  for (const char* keyword : {"anyOf", "oneOf"}) {
    for (const Json& branch : property[keyword].items()) {
      if (!allowed_kinds(branch).has(Kind::string)) continue;
      shared = !shared || shared == format_of(branch) ? format_of(branch) : "";
    }
  }
  return shared.value_or("");
}

bool is_past_64_bits(const Json& bound) {
  Value value{};
  return bound.is(Kind::integer) &&
         to_integer(Cell::scalar(nullptr, Kind::integer, bound.text()), 64, value) == Fit::none;
}

std::optional<Base> base_of(const Json& declared, const Json& root) {
  const Json* target = referent(root, declared["$ref"]);
  const Json& property = target != nullptr ? *target : declared;
  const Kinds kinds = allowed_kinds(property);
  const std::string format = format_of(property);
  if (kinds.within({Kind::null})) return std::nullopt;
  if (kinds.overlaps({Kind::array, Kind::object})) return Base::jsonb;
  if (format == "singer.decimal") return Base::decimal;
  if (kinds.within({Kind::null, Kind::boolean})) return Base::boolean;
  if (kinds.within({Kind::null, Kind::integer}))
    return is_past_64_bits(property["maximum"]) || is_past_64_bits(property["minimum"]) ? Base::decimal : Base::integer;
  if (kinds.within({Kind::null, Kind::integer, Kind::number}))
    return property.find("multipleOf") != nullptr ? Base::decimal : Base::number;
  if (!kinds.within({Kind::null, Kind::string})) return Base::text;
  return format == "date-time" ? Base::timestamp : format == "date" ? Base::date : Base::text;
}

Json property_of(const Column& column, bool is_key) {
  const auto typed = [&](Kinds kinds, const char* format = nullptr) {
    if (!is_key) kinds |= {Kind::null};
    Json property = Json::object({{"type", type_list(kinds)}});
    if (format != nullptr) property.set("format", format);
    return property;
  };
  switch (column.type.base) {
    case Base::boolean:
      return typed({Kind::boolean});
    case Base::integer:
      return typed({Kind::integer});
    case Base::number:
    case Base::decimal:
      return typed({Kind::number});
    case Base::timestamp:
    case Base::local_timestamp:
      return typed({Kind::string}, "date-time");
    case Base::date:
      return typed({Kind::string}, "date");
    case Base::json:
    case Base::jsonb:
      return typed(column.name == unmapped_column ? Kinds{Kind::object} : Kinds::any());
    default:
      return typed({Kind::string});
  }
}

}  // namespace

Declared::Declared(const Schema& schema, const ManageSettings& settings) {
  for (const auto& [member, property] : schema.body()["properties"].members()) {
    const std::optional<Base> base = base_of(property, schema.body());
    std::string name = settings.column_name(member);
    if (!base || name == unmapped_column || name.starts_with(object_hint)) continue;
    if (base == Base::integer) integers.insert(name);
    columns.push_back({std::move(name), ColumnType::of(*base)});
  }
  for (const std::string& member : schema.keys()) key.push_back(settings.column_name(member));
}

SchemaPtr schema_of(const TablePtr& table, const Schema& input, const ManageSettings& settings) {
  // Like an inferred schema, each version declares all that the earlier ones did.
  const Schema::Traits traits{.knowledge = Schema::Knowledge::inferred, .table = table};
  // A store reads the table alone.
  if (settings.is_loading())
    return std::make_shared<Schema>(Json::object({{"table", Json::integer(table->fingerprint())}}), traits);

  Json properties = Json::object();
  for (uint32_t column = 0; column < table->size(); ++column)
    properties.members().push_back({(*table)[column].name, property_of((*table)[column], table->is_key(column))});
  const std::vector<std::string> key = table->key.value_or(std::vector<std::string>());
  Json message = Json::object({{"schema", Json::object({{"type", "object"}, {"properties", std::move(properties)}})},
                               {"key_properties", Json::array({key.begin(), key.end()})}});
  for (const auto& [name, value] : input.message().members()) {
    if (message.find(name) == nullptr) message.set(name, value);
  }
  return std::make_shared<Schema>(std::move(message), traits);
}

}  // namespace distributary
