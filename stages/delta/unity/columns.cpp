#include "stages/delta/unity/columns.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "distributary/error.h"
#include "engine/base/unicode.h"

namespace distributary::delta {
namespace {

std::string sql_name(const std::string& name) {
  const auto is_word = [](char byte) { return is_ascii_letter(byte) || is_ascii_digit(byte) || byte == '_'; };
  if (!name.empty() && !is_ascii_digit(name[0]) && std::ranges::all_of(name, is_word)) return name;
  std::string quoted = "`";
  for (const char byte : name) quoted.append(byte == '`' ? 2 : 1, byte);
  return quoted + '`';
}

std::string sql_type(const Json& type) {
  if (type.is(Kind::string)) {
    static const std::map<std::string, std::string> respelt{
        {"byte", "tinyint"}, {"short", "smallint"}, {"integer", "int"}, {"long", "bigint"}};
    const auto found = respelt.find(type.text());
    return found == respelt.end() ? type.text() : found->second;
  }
  if (type["type"].text() == "array") return fmt::format("array<{}>", sql_type(type["elementType"]));
  if (type["type"].text() == "map")
    return fmt::format("map<{},{}>", sql_type(type["keyType"]), sql_type(type["valueType"]));
  std::string fields;
  for (const Json& field : type["fields"].items())
    fields +=
        fmt::format("{}{}:{}", fields.empty() ? "" : ",", sql_name(field["name"].text()), sql_type(field["type"]));
  return fmt::format("struct<{}>", fields);
}

std::string type_name(const Json& type) {
  const std::string& text = (type.is(Kind::string) ? type : type["type"]).text();
  std::string name = text == "integer" ? "int" : text == "void" ? "null" : text.substr(0, text.find('('));
  std::ranges::transform(name, name.begin(), to_ascii_upper);
  return name;
}

Json column_of(Json field, size_t position) {
  if (field.find("metadata") == nullptr) field.set("metadata", Json::object());
  const Json& type = field["type"];
  Json column = Json::object({{"name", field["name"]},
                              {"position", Json::integer(position)},
                              {"nullable", field["nullable"]},
                              {"type_name", type_name(type)},
                              {"type_text", sql_type(type)},
                              {"type_json", field.dump()}});
  if (const Json& comment = field["metadata"]["comment"]; comment.is(Kind::string)) column.set("comment", comment);
  if (const std::string& text = type.text(); text.starts_with("decimal(") && text.ends_with(')')) {
    const size_t open = text.find('(');
    const Json digits = Json::parse('[' + text.substr(open + 1, text.size() - open - 2) + ']').value_or(Json());
    if (digits.items().size() == 2) {
      column.set("type_precision", digits.items()[0]);
      column.set("type_scale", digits.items()[1]);
    }
  }
  return column;
}

std::set<std::string> essence_of(const Json& columns) {
  std::set<std::string> essence;
  for (const Json& column : columns.items()) {
    const Json field = Json::parse(column["type_json"].text()).value_or(Json());
    essence.insert(
        Json::array({column["position"], column["name"], column["partition_index"], field["type"], field["nullable"]})
            .canonical());
  }
  return essence;
}

}  // namespace

Json unity_columns(const Json& metadata) {
  const Json schema = Json::parse(metadata["schemaString"].text()).value_or(Json());
  if (!schema["fields"].is(Kind::array))
    throw Error::data({"the schema in the Delta log cannot be read", "restore the log from a complete copy"});
  const std::vector<Json>& partitions = metadata["partitionColumns"].items();
  std::vector<Json> columns;
  for (const Json& field : schema["fields"].items()) {
    Json column = column_of(field, columns.size());
    if (const auto found = std::ranges::find(partitions, field["name"]); found != partitions.end())
      column.set("partition_index", found - partitions.begin());
    columns.push_back(std::move(column));
  }
  return Json::array(std::move(columns));
}

bool same_columns(const Json& left, const Json& right) { return essence_of(left) == essence_of(right); }

}  // namespace distributary::delta
