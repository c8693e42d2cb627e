// What a SCHEMA message says, apart from the stream's name. Immutable, and so shared freely between threads.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "distributary/json.h"
#include "distributary/kind.h"
#include "engine/json/path.h"

namespace distributary {

class Schema;
class Table;
using SchemaPtr = std::shared_ptr<const Schema>;

class Schema {
 public:
  // How much the input said about the records. Properties that stages add do not change this.
  enum class Knowledge { properties_declared, no_properties, inferred };

  // What one stage needs later ones to know. It is not written out.
  struct Traits {
    Knowledge knowledge;
    std::set<std::string> text_names = {};    // Flattening turns these properties into text, and never opens them.
    bool keys_must_be_declared = false;       // By the time that the stream reaches the sink.
    std::shared_ptr<const Table> table = {};  // Set by manage_schema.
    Json flattening = {};                     // Set by a flatten before manage_schema: see engine/table/flattening.h.
  };

  // `message` holds every member of the SCHEMA message but `type` and `stream`.
  Schema(Json message, Traits traits);
  static SchemaPtr declared(Json message);
  // For a stream with no SCHEMA, whose properties are found from its records.
  static SchemaPtr to_infer(const std::vector<std::string>& keys);

  [[nodiscard]] const Json& message() const;
  [[nodiscard]] const Json& body() const { return message()["schema"]; }
  [[nodiscard]] const Traits& traits() const { return traits_; }
  [[nodiscard]] Knowledge knowledge() const { return traits_.knowledge; }
  [[nodiscard]] std::vector<std::string> keys() const;
  // message(), as JSON.
  [[nodiscard]] const std::string& text() const { return text_; }

  [[nodiscard]] uint64_t fingerprint() const { return fingerprint_; }
  // Ignores the order of members, which is no change worth sending.
  [[nodiscard]] uint64_t value_fingerprint() const { return value_fingerprint_; }

  // The schema of the property at `path`, or null if none is declared.
  [[nodiscard]] const Json* property(const Path& path) const;
  // `path`, unless it is undeclared and a top-level name is spelled with those very dots.
  [[nodiscard]] Path resolve(const Path& path) const;
  // Every declared path, dotted.
  [[nodiscard]] std::vector<std::string> paths() const;

 private:
  // Inference makes a version for every new column, and most are only ever written, so theirs is parsed on demand.
  mutable Json message_;
  mutable std::once_flag parsed_;
  Traits traits_;
  std::string text_;
  uint64_t fingerprint_;
  uint64_t value_fingerprint_;
};

// The kinds of value that a property's schema may allow. It errs towards too many.
[[nodiscard]] Kinds allowed_kinds(const Json& property);
// The value of `type` for these kinds.
[[nodiscard]] Json type_list(Kinds kinds);
[[nodiscard]] bool has_reference(const Json& schema);
// The names in a member such as `key_properties`, which may be a list, one name or null.
[[nodiscard]] std::vector<std::string> names_in(const Json& list);
[[nodiscard]] inline Json list_of(const std::vector<std::string>& names) {
  return Json::array({names.begin(), names.end()});
}
// What a `$ref` within `root` points at, or null.
[[nodiscard]] const Json* referent(const Json& root, const Json& reference);

}  // namespace distributary
