#include "engine/schema/schema_editor.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

namespace distributary {
namespace {

constexpr std::array combinators{"allOf", "anyOf", "oneOf"};

bool allows_anything(const Json& schema) { return schema == Json::object() || schema == Json::boolean(true); }

void drop_whole_object_rules(Json& object) {
  for (const char* keyword : {"minProperties", "dependencies", "dependentRequired", "dependentSchemas",
                              "unevaluatedProperties", "enum", "const", "not", "if", "then", "else", "$ref"}) {
    object.erase(keyword);
  }
}

void allow_several_branches(Json& schema) {
  if (const Json* branches = schema.find("oneOf"); branches != nullptr && branches->is(Kind::array)) {
    schema.set("anyOf", *branches);
    schema.erase("oneOf");
  }
}

void rename_in(Json* list, const SchemaEditor::Rename& rename) {
  if (list == nullptr || !(list->is(Kind::array) || list->is(Kind::string))) return;
  Json renamed = Json::array();
  for (const std::string& name : names_in(*list)) {
    if (std::optional<std::string> new_name = rename(name)) renamed.items().emplace_back(std::move(*new_name));
  }
  *list = std::move(renamed);
}

SchemaEditor::Rename dropping(const std::string& dropped) {
  return [dropped](const std::string& name) { return name == dropped ? std::nullopt : std::optional(name); };
}

void remove_from_elements(const Json& root, Json& array, std::span<const std::string> path, size_t arrays_to_enter);

void remove_member(const Json& root, Json& object, std::span<const std::string> path, bool follow_reference,
                   size_t arrays_to_enter) {
  // Other properties may share what a reference points at, so the edit is made on a copy.
  if (const Json* target = follow_reference ? referent(root, object["$ref"]) : nullptr) {
    for (const auto& [keyword, value] : target->members()) {
      if (object.find(keyword) == nullptr) object.set(keyword, value);
    }
    follow_reference = false;
  }
  drop_whole_object_rules(object);
  allow_several_branches(object);  // The member may have been what told the branches apart.
  for (const char* keyword : combinators) {
    if (Json* branches = object.find(keyword)) {
      for (Json& branch : branches->items()) remove_member(root, branch, path, follow_reference, arrays_to_enter);
    }
  }
  if (arrays_to_enter > 0) remove_from_elements(root, object, path, arrays_to_enter - 1);
  Json* properties = object.find("properties");
  if (path.size() == 1) {
    if (properties != nullptr) properties->erase(path[0]);
    rename_in(object.find("required"), dropping(path[0]));
  } else if (Json* child = properties == nullptr ? nullptr : properties->find(path[0])) {
    remove_member(root, *child, path.subspan(1), true, arrays_to_enter);
  }
}

void remove_from_elements(const Json& root, Json& array, std::span<const std::string> path, size_t arrays_to_enter) {
  // Elements may become equal, or lose what made them match.
  for (const char* keyword : {"uniqueItems", "contains"}) array.erase(keyword);
  for (const char* keyword : {"items", "prefixItems"}) {
    Json* elements = array.find(keyword);
    if (elements == nullptr) continue;
    for (Json& element : elements->is(Kind::array) ? std::span(elements->items()) : std::span(elements, 1)) {
      remove_member(root, element, path, true, arrays_to_enter);
    }
  }
}

// A reference to the root or to one of its properties may now point at something else, or at nothing.
bool drop_stale_references(Json& schema, const Json& old_root, const Json& new_root) {
  bool dropped = false;
  if (const Json* reference = schema.find("$ref"); reference != nullptr && reference->is(Kind::string)) {
    const Json* before = referent(old_root, *reference);
    const Json* after = referent(new_root, *reference);
    dropped = before != nullptr && (after == nullptr || *after != *before);
    if (dropped) schema.erase("$ref");
  }
  for (Json& item : schema.items()) dropped |= drop_stale_references(item, old_root, new_root);
  for (Json::Member& member : schema.members()) dropped |= drop_stale_references(member.value, old_root, new_root);
  if (dropped) allow_several_branches(schema);
  return dropped;
}

}  // namespace

SchemaEditor::SchemaEditor(const Schema& original)
    : original_(original), message_(original.message()), traits_(original.traits()) {}

void SchemaEditor::loosen() {
  Json& root = body();
  for (const char* keyword : {"maxProperties", "propertyNames"}) root.erase(keyword);
  drop_whole_object_rules(root);
  for (const char* keyword : combinators) root.erase(keyword);
  if (const Json* patterns = root.find("patternProperties")) {
    if (!std::ranges::all_of(patterns->members(), allows_anything, &Json::Member::value))
      root.erase("patternProperties");
    root.erase("additionalProperties");
  }
}

Json& SchemaEditor::properties() {
  Json* properties = body().find("properties");
  return properties != nullptr && properties->is(Kind::object) ? *properties : body().set("properties", Json::object());
}

void SchemaEditor::rename_required(const Rename& rename) { rename_in(body().find("required"), rename); }
void SchemaEditor::rename_keys(const Rename& rename) { rename_in(message_.find("key_properties"), rename); }
void SchemaEditor::rename_bookmarks(const Rename& rename) { rename_in(message_.find("bookmark_properties"), rename); }

void SchemaEditor::rename_everywhere(const Rename& rename) {
  rename_required(rename);
  rename_keys(rename);
  rename_bookmarks(rename);
}

void SchemaEditor::rename(const std::string& from, const std::string& to) {
  for (Json::Member& property : properties().members()) {
    if (property.name == from) property.name = to;
  }
  rename_everywhere([&](const std::string& name) { return name == from ? to : name; });
}

void SchemaEditor::remove(const Path& path) {
  remove_member(original_.body(), body(), path, false, 0);
  if (path.size() == 1) rename_everywhere(dropping(path[0]));
}

void SchemaEditor::remove_through_arrays(const Path& path) {
  if (path.size() == 1) return remove(path);
  // There must be a bound, as an array can be its own element by reference.
  constexpr size_t most_arrays_in_arrays = 4;
  remove_member(original_.body(), body(), path, false, path.size() + most_arrays_in_arrays);
}

SchemaPtr SchemaEditor::finish() {
  drop_stale_references(body(), original_.body(), body());
  return std::make_shared<Schema>(std::move(message_), std::move(traits_));
}

}  // namespace distributary
