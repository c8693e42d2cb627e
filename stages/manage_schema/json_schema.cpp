#include "stages/manage_schema/json_schema.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "stages/manage_schema/numbers.h"

namespace distributary {
namespace {

using Base = ColumnType::Base;

// The part of the schema that gives its strings their format. Taps add a branch for any string beside a date-time, for
// the odd value that is none, so that branch does not count.
const Json* formatted_part(const Json& property) {
  if (property["format"].is(Kind::string)) return &property;
  const Json* found = nullptr;
  bool has_plain_branch = false;
  for (const char* keyword : {"anyOf", "oneOf"}) {
    for (const Json& branch : property[keyword].items()) {
      const Json* part = formatted_part(branch);
      has_plain_branch = has_plain_branch || (part == nullptr && allowed_kinds(branch).has(Kind::string));
      if (part == nullptr) continue;
      if (found != nullptr && (*found)["format"] != (*part)["format"]) {
        const auto is_time = [](const Json* one) {
          return (*one)["format"] == "date" || (*one)["format"] == "date-time";
        };
        if (!is_time(found) || !is_time(part)) return nullptr;
      }
      if (found == nullptr || (*part)["format"] == "date-time") found = part;
    }
  }
  return found != nullptr && has_plain_branch && (*found)["format"] != "date-time" ? nullptr : found;
}

ColumnType decimal_of(const Json& property) {
  const std::optional<int64_t> precision = property["precision"].to_integer();
  const std::optional<int64_t> scale = property["scale"].to_integer();
  return ColumnType::named(precision && scale ? fmt::format("numeric({},{})", *precision, *scale) : "")
      .value_or(ColumnType::of(Base::decimal));
}

bool is_past_64_bits(const Json& bound) {
  Value value{};
  return bound.is(Kind::integer) &&
         to_integer(Cell::scalar(nullptr, Kind::integer, bound.text()), 64, value) == Fit::none;
}

Base base_of(const Json& property, const std::string& format) {
  const Kinds kinds = allowed_kinds(property);
  if (kinds.overlaps({Kind::array, Kind::object})) return Base::jsonb;
  if (format == "singer.decimal" || format == "x-singer.decimal") return Base::decimal;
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

std::optional<ColumnType> declared_type(const Json& declared, const Json& root) {
  const Json* target = referent(root, declared["$ref"]);
  const Json& property = target != nullptr ? *target : declared;
  if (allowed_kinds(property).within({Kind::null})) return std::nullopt;
  const Json* part = formatted_part(property);
  const Base base = base_of(property, part != nullptr ? (*part)["format"].text() : "");
  return base == Base::decimal && part != nullptr ? decimal_of(*part) : ColumnType::of(base);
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
