#include "stages/flatten/layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "distributary/error.h"
#include "engine/json/strings.h"
#include "engine/schema/schema_editor.h"
#include "engine/table/member_path.h"

namespace distributary {
namespace {

bool is_closed(const Json& object) {
  return object["additionalProperties"] == Json::boolean(false) && object.find("patternProperties") == nullptr;
}

Json of_types(std::vector<Json> types) {
  return Json::object({{"type", types.size() == 1 ? types[0] : Json::array(std::move(types))}});
}

// Meltano writes "this kind of string, or null" as one schema, and targets then see the string's format.
std::optional<Json> as_nullable_string(const Json& property) {
  const std::vector<Json>& branches = property[property.find("anyOf") != nullptr ? "anyOf" : "oneOf"].items();
  const auto is_null = [](const Json& branch) { return allowed_kinds(branch) == Kinds{Kind::null}; };
  if (branches.empty() || branches[0]["type"] != "string" ||
      !std::all_of(branches.begin() + 1, branches.end(), is_null)) {
    return std::nullopt;
  }
  Json merged = branches[0];
  merged.set("type", Json::array({"null", "string"}));
  if (Json* values = merged.find("enum")) values->items().emplace_back();
  merged.erase("const");
  return merged;
}

}  // namespace

Layout::Layout(const FlattenSettings& settings, const Schema& input, std::string stream)
    : settings_(settings),
      stream_(std::move(stream)),
      closed_(input.body()["additionalProperties"] == Json::boolean(false)),
      earlier_(input),
      flattening_(settings.number.value_or(0)) {
  Json flat = Json::object();
  Path path;
  Json nested = input.body();
  if (Json* properties = nested.find("properties")) {
    for (auto& [name, property] : properties->members()) {
      if (input.traits().text_names.contains(name)) property = of_types({"object", "null"});
    }
  }
  add_properties(nested, path, flat);

  SchemaEditor editor(input);
  editor.loosen();
  editor.traits().text_names.clear();
  Json& body = editor.body();
  body.erase("properties");
  body.set("properties", std::move(flat));
  // A schema for undeclared members says nothing true about what they are flattened to.
  if (opened_an_open_object_ || !body["additionalProperties"].members().empty()) body.erase("additionalProperties");
  editor.rename_required([&](const std::string& name) {
    const std::string column = settings_.names.of({name});
    const auto declared = columns_.find(column);
    const bool is_kept = declared != columns_.end() && declared->second.path == Path{name} && !opened_.contains({name});
    return is_kept ? std::optional(column) : std::nullopt;
  });
  editor.rename_bookmarks([&](const std::string& name) { return column_for_name(name); });
  editor.rename_keys([&](const std::string& name) {
    if (std::optional<std::string> column = column_for_name(name)) return column;
    throw Error::configuration(
        {fmt::format("the key {} of stream {} is an object, which flattening would open", quote(name), quote(stream_)),
         "key the stream by the object's members, or leave it out of flatten with streams:"});
  });
  if (settings_.number) {
    note_keys(input);
    editor.traits().flattening = flattening_.json();
  }
  schema_ = editor.finish();
}

void Layout::note_sources(const Path& path, const std::string& column, const Json& property) {
  std::vector<Flattening::Source> sources = earlier_.sources_of(path[0], property);
  if (path.size() > 1) sources = {{sources[0].path + '.' + path_text({path.begin() + 1, path.end()}), property}};
  for (Flattening::Source& source : sources) flattening_.add_source(column, std::move(source));
}

void Layout::note_keys(const Schema& input) {
  const std::vector<std::string> keys = input.keys();
  const std::vector<std::string> paths = earlier_.key_paths(input);
  for (size_t at = 0; at < keys.size(); ++at) {
    const bool is_flat_name = !is_text_.contains({keys[at]}) && columns_.contains(keys[at]);
    if (!is_flat_name) flattening_.add_key(settings_.names.of({keys[at]}), paths[at]);
  }
}

std::optional<std::string> Layout::column_for_name(const std::string& name) const {
  if (opened_.contains({name})) return std::nullopt;
  // A key may already be given by its flat name.
  const std::string column = settings_.names.of({name});
  return !columns_.contains(column) && columns_.contains(name) ? name : column;
}

bool Layout::may_open(const Path& path) const {
  return path.size() <= settings_.max_depth &&
         (settings_.whole_columns.empty() || !settings_.whole_columns.contains(settings_.names.of(path)));
}

void Layout::add_properties(const Json& object, Path& path, Json& flat) {
  for (const auto& [name, property] : object["properties"].members()) {
    path.push_back(name);
    const Kinds kinds = allowed_kinds(property);
    const bool opens = property.find("type") != nullptr && kinds.has(Kind::object) && may_open(path) &&
                       !property["properties"].members().empty();
    if (opens) {
      opened_.insert(path);
      opened_an_open_object_ = opened_an_open_object_ || !is_closed(property);
      add_properties(property, path, flat);
    }
    if (!opens || !kinds.within({Kind::null, Kind::object})) add_column(path, property, opens, flat);
    path.pop_back();
  }
}

void Layout::add_column(const Path& path, const Json& property, bool opened, Json& flat) {
  const Kinds kinds = allowed_kinds(property);
  const bool typed = property.find("type") != nullptr;
  const bool keeps_array = settings_.keeps_arrays() && kinds.has(Kind::array);
  const bool is_text = (kinds.has(Kind::object) && !settings_.feeds_tables) || (kinds.has(Kind::array) && !keeps_array);

  Json schema = typed ? property : as_nullable_string(property).value_or(property);
  if (is_text) {
    const bool nothing_to_open = property["properties"] == Json::object() && path.size() <= settings_.max_depth;
    std::vector<Json> types{"string"};
    if (keeps_array) types.emplace_back("array");
    if (!typed) types.insert(types.begin(), "null");
    if (typed && (kinds.has(Kind::null) || opened || nothing_to_open)) types.emplace_back("null");
    schema = of_types(std::move(types));
  }

  std::string name = settings_.names.of(path);
  const auto [column, is_new] = columns_.try_emplace(name, Column{path, allowed_kinds(schema), is_text});
  if (settings_.number) {
    is_text_.emplace(path, is_text);
    note_sources(path, name, schema);
  }
  if (!is_new && settings_.feeds_tables) return;
  if (!is_new) {
    throw Error::data(
        {fmt::format("the properties {} and {} of stream {} both flatten to {}", quote(dotted(column->second.path)),
                     quote(dotted(path)), quote(stream_), quote(name)),
         "set flatten's separator, names or max_key_length so that they differ"});
  }
  flat.members().push_back({std::move(name), std::move(schema)});
}

Treatment Layout::treatment_for_tables(Kind kind, const Path& path) const {
  const auto declared = is_text_.find(path);
  const bool is_own = declared != is_text_.end();
  if (kind == Kind::object && (opened_.contains(path) || (!is_own && may_open(path)))) return Treatment::open;
  const bool as_text =
      is_own && declared->second ? is_container(kind) : kind == Kind::array && !settings_.keeps_arrays();
  return as_text ? Treatment::as_text : Treatment::copy;
}

Layout::Rule Layout::rule_for(const Path& path) const {
  Rule rule{settings_.names.of(path), {}};
  const auto found = columns_.find(rule.column);
  const Column* column = found == columns_.end() ? nullptr : &found->second;
  const bool foreign = column != nullptr && column->path != path;
  const bool opened = opened_.contains(path);

  for (const Kind kind : all_kinds) {
    Treatment& treatment = rule.by_kind[static_cast<size_t>(kind)];
    if (settings_.feeds_tables) {
      treatment = treatment_for_tables(kind, path);
      continue;
    }
    if (kind == Kind::object) {
      treatment =
          opened || (column == nullptr && path.size() <= settings_.max_depth) ? Treatment::open : Treatment::as_text;
    } else if (kind == Kind::null) {
      const bool unwanted = opened ? foreign || (closed_ && column == nullptr) : foreign && !column->kinds.has(kind);
      treatment = unwanted ? Treatment::omit : Treatment::copy;
    } else if (column != nullptr && column->is_text) {
      treatment = column->kinds.has(kind) ? Treatment::copy : Treatment::as_text;
    } else {
      treatment = kind == Kind::array && !settings_.keeps_arrays() ? Treatment::as_text : Treatment::copy;
    }
    const bool stored = treatment == Treatment::copy || treatment == Treatment::as_text;
    if (foreign && stored && !column->kinds.has(treatment == Treatment::copy ? kind : Kind::string))
      treatment = Treatment::refuse;
  }
  return rule;
}

}  // namespace distributary
