#include "engine/schema/schema.h"

#include <algorithm>
#include <utility>

#include "engine/base/hash.h"
#include "engine/base/unicode.h"
#include "engine/table/table.h"

namespace distributary {
namespace {

constexpr int max_indirections = 8;  // References can form a loop.

const Json* find_member(const Json& root, const Json& object, std::string_view name, int indirections) {
  if (const Json* found = object["properties"].find(name)) return found;
  if (indirections == max_indirections) return nullptr;
  for (const char* keyword : {"anyOf", "oneOf", "allOf"}) {
    for (const Json& branch : object[keyword].items()) {
      if (const Json* found = find_member(root, branch, name, indirections + 1)) return found;
    }
  }
  const Json* target = referent(root, object["$ref"]);
  return target == nullptr ? nullptr : find_member(root, *target, name, indirections + 1);
}

void collect_paths(const Json& object, const std::string& prefix, std::vector<std::string>& paths) {
  for (const auto& [name, property] : object["properties"].members()) {
    paths.push_back(prefix + name);
    collect_paths(property, prefix + name + '.', paths);
  }
}

uint64_t hash_of_traits(const Schema::Traits& traits) {
  uint64_t hash = 2 * static_cast<uint64_t>(traits.knowledge) + (traits.keys_must_be_declared ? 1 : 0);
  for (const std::string& name : traits.text_names) hash += 3 * hash_of(name);
  if (!traits.flattening.is(Kind::null)) hash += 5 * hash_of(traits.flattening.dump());
  return traits.table ? hash + traits.table->fingerprint() : hash;
}

}  // namespace

Schema::Schema(Json message, Traits traits)
    : message_(std::move(message)),
      traits_(std::move(traits)),
      text_(message_.dump()),
      fingerprint_(hash_of(text_) + hash_of_traits(traits_)),
      value_fingerprint_(hash_of(message_.canonical()) | 1) {
  if (knowledge() == Knowledge::inferred) message_ = Json();
}

const Json& Schema::message() const {
  std::call_once(parsed_, [this] {
    if (message_.is(Kind::null)) message_ = Json::parse(text_).value_or(Json());
  });
  return message_;
}

SchemaPtr Schema::declared(Json message) {
  message.erase("type");
  message.erase("stream");
  const bool has_properties = !message["schema"]["properties"].members().empty();
  return std::make_shared<Schema>(std::move(message),
                                  Traits{has_properties ? Knowledge::properties_declared : Knowledge::no_properties});
}

SchemaPtr Schema::to_infer(const std::vector<std::string>& keys) {
  Json body = Json::object({{"type", "object"}, {"properties", Json::object()}});
  Json message =
      Json::object({{"schema", std::move(body)}, {"key_properties", Json::array({keys.begin(), keys.end()})}});
  return std::make_shared<Schema>(std::move(message), Traits{Knowledge::inferred});
}

std::vector<std::string> Schema::keys() const { return names_in(message()["key_properties"]); }

const Json* Schema::property(const Path& path) const {
  const Json* property = &body();
  for (const std::string& name : path) {
    property = find_member(body(), *property, name, 0);
    if (property == nullptr) break;
  }
  return property;
}

Path Schema::resolve(const Path& path) const {
  Path literal{dotted(path)};
  if (property(path) != nullptr) return path;
  if (property(literal) != nullptr) return literal;
  if (is_ascii(literal[0])) return path;
  for (const std::string& declared : paths()) {
    if (declared != literal[0] && to_nfc(declared) == to_nfc(literal[0]))
      return property({declared}) != nullptr ? Path{declared} : parse_path(declared);
  }
  return path;
}

std::vector<std::string> Schema::paths() const {
  std::vector<std::string> paths;
  collect_paths(body(), "", paths);
  return paths;
}

Kinds allowed_kinds(const Json& property) {
  Kinds kinds;
  if (const Json* type = property.find("type")) {
    const std::vector<std::string> names = names_in(*type);
    for (const Kind kind : all_kinds) {
      if (std::ranges::find(names, name_of(kind)) != names.end()) kinds |= {kind};
    }
    if (kinds.has(Kind::number)) kinds |= {Kind::integer};
    return kinds;
  }
  for (const char* keyword : {"anyOf", "oneOf"}) {
    for (const Json& branch : property[keyword].items()) kinds |= allowed_kinds(branch);
  }
  for (const Json& value : property["enum"].items()) kinds |= {value.kind()};
  if (const Json* value = property.find("const")) kinds |= {value->kind()};
  return kinds == Kinds() ? Kinds::any() : kinds;
}

Json type_list(Kinds kinds) {
  Json types = Json::array();
  for (const Kind kind : all_kinds) {
    if (kinds.has(kind) && kind != Kind::null && (kind != Kind::integer || !kinds.has(Kind::number)))
      types.items().emplace_back(name_of(kind));
  }
  if (kinds.has(Kind::null)) types.items().emplace_back("null");
  return types;
}

bool has_reference(const Json& schema) {
  return schema.find("$ref") != nullptr || std::ranges::any_of(schema.items(), has_reference) ||
         std::ranges::any_of(schema.members(), has_reference, &Json::Member::value);
}

std::vector<std::string> names_in(const Json& list) {
  if (list.is(Kind::string)) return {list.text()};
  std::vector<std::string> names;
  names.reserve(list.items().size());
  for (const Json& name : list.items()) names.push_back(name.text());
  return names;
}

const Json* referent(const Json& root, const Json& reference) {
  std::string_view pointer = reference.text();
  if (pointer != "#" && !pointer.starts_with("#/")) return nullptr;
  const Json* target = &root;
  for (pointer.remove_prefix(1); !pointer.empty() && target != nullptr;) {
    const std::string_view name = pointer.substr(1, pointer.find('/', 1) - 1);
    target = target->find(name);
    pointer.remove_prefix(1 + name.size());
  }
  return target;
}

}  // namespace distributary
