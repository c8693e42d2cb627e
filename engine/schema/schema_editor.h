// Derives one schema from another. Records that fitted the old one must fit the new one once a stage has edited them,
// so an edit gives up the keywords that it could break, such as `minProperties`, `dependentRequired` and `if`.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "distributary/json.h"
#include "engine/json/path.h"
#include "engine/schema/schema.h"

namespace distributary {

class SchemaEditor {
 public:
  // A top-level name's new name, or nothing to drop it.
  using Rename = std::function<std::optional<std::string>(const std::string&)>;

  explicit SchemaEditor(const Schema& original);

  Json& message() { return message_; }
  Schema::Traits& traits() { return traits_; }
  Json& body() { return *message_.find("schema"); }
  Json& properties();

  // Call this if records will gain members, or have them renamed.
  void loosen();
  void rename_required(const Rename& rename);
  void rename_keys(const Rename& rename);
  void rename_bookmarks(const Rename& rename);
  // These two reach `properties`, `required`, the keys and the bookmarks.
  void rename(const std::string& from, const std::string& to);
  void remove(const Path& path);
  // As remove(), but an array on the way stands for each of its elements.
  void remove_through_arrays(const Path& path);

  SchemaPtr finish();

 private:
  void rename_everywhere(const Rename& rename);

  const Schema& original_;
  Json message_;
  Schema::Traits traits_;
};

}  // namespace distributary
