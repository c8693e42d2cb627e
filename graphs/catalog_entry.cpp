#include "graphs/catalog_entry.h"

#include <algorithm>
#include <vector>

namespace distributary {
namespace {

Json selected_node(const Path& path, bool automatic) {
  Json breadcrumb = Json::array();
  for (const std::string& name : path) breadcrumb.items().insert(breadcrumb.items().end(), {"properties", name});
  Json metadata =
      Json::object({{"inclusion", automatic ? "automatic" : "available"}, {"selected", Json::boolean(true)}});
  return Json::object({{"breadcrumb", std::move(breadcrumb)}, {"metadata", std::move(metadata)}});
}

}  // namespace

void CatalogEntry::add_version(const SchemaPtr& schema) {
  latest_ = schema;
  fitted_.add_version(schema);
  if (!versions_.insert(schema->value_fingerprint()).second) return;
  ever_declared_.add(schema->body());
  Outline(schema->body()).visit([&](const Path& path, const Outline& /*member*/) {
    ++versions_declaring_[path];
    return true;
  });
}

Json CatalogEntry::schema() const {
  if (!latest_) return Json::object();
  Json schema = fitted_.build();
  // Some taps put the message's type here.
  if (!allowed_kinds(schema).has(Kind::object)) schema.set("type", "object");

  // Fitting gives up on unions at the root and on some references. What that leaves out would read as deleted.
  const Outline listed(schema);
  ever_declared_.visit([&](const Path& path, const Outline& /*member*/) {
    if (listed.find(path) != nullptr) return true;
    schema.find("properties")->set(path.front(), Json::object());
    return false;
  });
  return schema;
}

// A record can hold a member before a SCHEMA declares it. This list lets select know it for a deleted one even then.
Json CatalogEntry::partly_declared() const {
  Json paths = Json::array();
  ever_declared_.visit([&](const Path& path, const Outline& /*member*/) {
    if (versions_declaring_.at(path) < versions_.size()) paths.items().push_back(list_of(path));
    return true;
  });
  return paths;
}

Json CatalogEntry::build(uint64_t records) const {
  const Json message = latest_ ? latest_->message() : Json();
  const std::vector<std::string> keys = names_in(message["key_properties"]);
  const std::vector<std::string> bookmarks = names_in(message["bookmark_properties"]);

  std::vector<Json> nodes{selected_node({}, false)};
  Json& about_stream = *nodes.front().find("metadata");
  about_stream.set("table-key-properties", list_of(keys));
  if (!bookmarks.empty()) about_stream.set("valid-replication-keys", list_of(bookmarks));
  about_stream.set("row-count", Json::integer(records));
  Json fitted = schema();
  Outline(fitted).visit([&](const Path& path, const Outline& member) {
    if (member.in_elements()) return false;  // A breadcrumb cannot reach into an array.
    const bool automatic =
        path.size() == 1 && std::ranges::count(keys, path[0]) + std::ranges::count(bookmarks, path[0]) != 0;
    nodes.push_back(selected_node(path, automatic));
    return true;
  });

  Json entry = Json::object({{"tap_stream_id", stream_},
                             {"stream", stream_},
                             {"source", stream_},
                             {"row_count", Json::integer(records)},
                             {"key_properties", list_of(keys)}});
  if (Json paths = partly_declared(); !paths.items().empty()) entry.set("partly_declared", std::move(paths));
  entry.set("schema", std::move(fitted));
  entry.set("metadata", Json::array(std::move(nodes)));
  return entry;
}

}  // namespace distributary
