#include "stages/map/mapped_schema.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/base/unicode.h"
#include "engine/json/strings.h"
#include "engine/schema/schema_editor.h"
#include "stages/map/expression/result_type.h"

namespace distributary {
namespace {

using python::Type;

Json of_type(std::string_view type, std::string_view format = {}) {
  Json schema = Json::object({{"type", Json::array({type})}});
  if (!format.empty()) schema.set("format", format);
  return schema;
}

// Meltano's rules, which go by the expression's text.
Json type_by_text(const Assignment& assignment, const std::string& text, const Json& input, const Json& built) {
  if (text == "record") return input;
  for (const auto& [start, type] : {std::pair("float(", "number"),
                                    {"int(", "integer"},
                                    {"str(", "string"},
                                    {"bool(", "boolean"},
                                    {"json.dumps(", "string"}}) {
    if (text.starts_with(start)) return of_type(type);
  }
  if (text.starts_with("datetime.date.") || text.starts_with("datetime.date(") || text.ends_with(".date()"))
    return of_type("string", "date");
  if (text.starts_with("datetime.datetime.") || text.starts_with("datetime.datetime("))
    return of_type("string", "date-time");
  if (text.starts_with('\'') && text.ends_with('\'')) return of_type("string");
  for (const Json* existing : {&built[assignment.property], &input["properties"][text]}) {
    if (!existing->members().empty()) return *existing;
  }
  return of_type("string");
}

// What the result is written as, null aside.
Kinds written_kinds(const python::ResultType& result) {
  Kinds kinds;
  for (auto index = static_cast<size_t>(Type::boolean); index < result.types.size(); ++index) {
    if (!result.types[index]) continue;
    const python::Value sample{static_cast<Type>(index)};
    kinds |= {sample.is(Type::boolean)                                                  ? Kind::boolean
              : sample.is_int()                                                         ? Kind::integer
              : sample.is_number()                                                      ? Kind::number
              : sample.is(Type::dict)                                                   ? Kind::object
              : sample.is(Type::list) || sample.is(Type::tuple) || sample.is(Type::set) ? Kind::array
                                                                                        : Kind::string};
  }
  return kinds;
}

// The format that the result has if it is text: empty for none, and nothing if that cannot be known.
std::optional<std::string_view> proven_format(const python::ResultType& result) {
  if (result.is_plain_text) return "";
  if (result.may_be(Type::text) || result.may_be(Type::bytes) ||
      (result.may_be(Type::date) && result.may_be(Type::datetime)))
    return std::nullopt;
  return result.may_be(Type::datetime) ? "date-time" : result.may_be(Type::date) ? "date" : "";
}

// `declared`, unless the result provably cannot fit it.
Json corrected(const Json& declared, const python::ResultType& result) {
  const Kinds kinds = written_kinds(result);
  if (result.types.all() || kinds == Kinds()) return declared;
  const Kinds allowed = allowed_kinds(declared);
  const std::optional<std::string_view> format = proven_format(result);
  const bool is_time_column = declared["format"] == "date" || declared["format"] == "date-time";
  const bool wrong_format = is_time_column && kinds == Kinds{Kind::string} && format && declared["format"] != *format;
  if (kinds.overlaps(allowed) && !wrong_format) return declared;
  if (result.schema != nullptr) return *result.schema;
  if (kinds == Kinds{Kind::string}) return of_type("string", format.value_or(""));
  return Json::object({{"type", type_list(kinds)}});
}

Json with_null(Json schema) {
  const Json null_branch = Json::object({{"type", "null"}});
  if (Json* branches = schema.find(schema.find("anyOf") != nullptr ? "anyOf" : "oneOf")) {
    const auto allows_null = [](const Json& branch) { return allowed_kinds(branch).has(Kind::null); };
    if (std::ranges::none_of(branches->items(), allows_null)) branches->items().push_back(null_branch);
  } else if (const Json* type = schema.find("type")) {
    std::vector<std::string> names = names_in(*type);
    if (std::ranges::count(names, "null") == 0)
      schema.set("type", Json::array({names.begin(), names.end()})).items().emplace_back("null");
  }
  return schema;
}

// Meltano's mapper always writes both as lists, except that null keys are left out.
void set_keys_and_bookmarks(Json& message, const MapEntry* entry) {
  const auto as_list = [](const Json& names) {
    const std::vector<std::string> list = names_in(names);
    return Json::array({list.begin(), list.end()});
  };
  const Json* keys = entry != nullptr && entry->keys ? &*entry->keys : message.find("key_properties");
  keys != nullptr && keys->is(Kind::null)
      ? message.erase("key_properties")
      : void(message.set("key_properties", as_list(keys == nullptr ? Json() : *keys)));
  message.set("bookmark_properties", as_list(message["bookmark_properties"]));
}

// The schema under `__else__: null`, before the assignments: the keys that the map does not list.
Json keys_alone(const MapEntry& entry, const Json& input, const std::vector<std::string>& keys) {
  Json properties = Json::object();
  for (const std::string& key : keys) {
    const Json* property = input["properties"].find(key);
    if (property != nullptr && std::ranges::count(entry.assignments, key, &Assignment::property) == 0)
      properties.set(key, *property);
  }
  return Json::object({{"type", "object"},
                       {"properties", std::move(properties)},
                       {"$schema", "https://json-schema.org/draft/2020-12/schema"}});
}

void apply_entry(const MapEntry& entry, const Json& config, const Stream& input, SchemaEditor& editor) {
  const Json& body = input.schema->body();
  const std::vector<std::string> keys = names_in(editor.message()["key_properties"]);
  const bool is_inferred = input.schema->knowledge() == Schema::Knowledge::inferred;
  if (!entry.keeps_others) editor.body() = keys_alone(entry, body, keys);
  for (const Assignment& assignment : entry.assignments) {
    if (is_inferred) break;
    const Json by_text = type_by_text(assignment, assignment.expression.text, body, editor.properties());
    const Json proven =
        corrected(by_text, python::result_type(assignment.expression.tree, body, config, assignment.property));
    for (const auto& [name, property] : body["properties"].members()) {
      if (name != assignment.property && entry.assignment_for(name) == &assignment) editor.remove({name});
    }
    editor.properties().set(assignment.property, with_null(proven));
    // If it is flattened, an object does fit the string that Meltano declares, and users have that column.
    if (proven != by_text && allowed_kinds(by_text).has(Kind::string) && allowed_kinds(proven).has(Kind::object))
      editor.traits().text_names.insert(assignment.property);
  }
  for (const std::string& name : entry.removed_names) {
    if (std::ranges::count(keys, to_nfc(name), to_nfc) != 0) {
      throw Error::configuration(
          {fmt::format("the map removes {}, which is a key of stream {}", quote(name), quote(input.name)),
           "give the stream other keys with __key_properties__, or none with null", entry.place});
    }
    editor.remove({name});
  }
  if (entry.keeps_others) return;
  editor.rename_bookmarks([&](const std::string& name) {
    return editor.properties().find(name) != nullptr ? std::optional(name) : std::nullopt;
  });
  for (const char* keyword : {"definitions", "$defs"}) {
    if (body.find(keyword) != nullptr && has_reference(editor.properties())) editor.body().set(keyword, body[keyword]);
  }
}

}  // namespace

SchemaPtr mapped_schema(const MapEntry* entry, const Json& config, const Stream& input) {
  Json message = input.schema->message();
  Schema::Traits traits = input.schema->traits();
  set_keys_and_bookmarks(message, entry);
  if (entry != nullptr) {
    if (Json& body = *message.find("schema"); body.find("properties") == nullptr)
      body.set("properties", Json::object());
    traits.keys_must_be_declared = traits.knowledge == Schema::Knowledge::properties_declared;
  }
  const auto normalised = std::make_shared<Schema>(std::move(message), std::move(traits));
  if (entry == nullptr || !entry->edits()) return normalised;
  SchemaEditor editor(*normalised);
  apply_entry(*entry, config, input, editor);
  return editor.finish();
}

}  // namespace distributary
