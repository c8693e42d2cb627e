// The one rule of flattening: for a schema, what becomes of each path. Both the output schema and each record's
// treatment are read off the same columns, so they cannot disagree.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>

#include "distributary/kind.h"
#include "engine/schema/schema.h"
#include "engine/table/flattening.h"
#include "stages/flatten/flat_names.h"

namespace distributary {

struct FlattenSettings {
  FlatNames names;
  size_t max_depth;
  std::optional<bool> keep_arrays;  // Unset: only for tables.
  bool is_implied = false;
  std::optional<size_t> number = {};  // Set if the pipeline has a manage_schema.
  bool feeds_tables = false;
  std::set<std::string> whole_columns = {};

  [[nodiscard]] bool keeps_arrays() const { return keep_arrays.value_or(feeds_tables); }
};

enum class Treatment : uint8_t {
  copy,     // The value goes to the column as it is.
  open,     // Its members take its place.
  as_text,  // It becomes JSON text.
  omit,
  refuse,  // It would break the schema of a column that was declared for another path.
};

class Layout {
 public:
  struct Rule {
    std::string column;
    std::array<Treatment, all_kinds.size()> by_kind;
  };

  // Throws if the schema cannot be flattened.
  Layout(const FlattenSettings& settings, const Schema& input, std::string stream);

  [[nodiscard]] const SchemaPtr& schema() const { return schema_; }
  // For any path, declared or not.
  [[nodiscard]] Rule rule_for(const Path& path) const;
  [[nodiscard]] const Path& declared_path(const std::string& column) const { return columns_.at(column).path; }

 private:
  struct Column {
    Path path;
    Kinds kinds;   // That the output schema allows.
    bool is_text;  // Retyped as a string, so other values become JSON text.
  };

  [[nodiscard]] bool may_open(const Path& path) const;
  [[nodiscard]] Treatment treatment_for_tables(Kind kind, const Path& path) const;
  void add_properties(const Json& object, Path& path, Json& flat);
  void add_column(const Path& path, const Json& property, bool opened, Json& flat);
  void note_sources(const Path& path, const std::string& column, const Json& property);
  void note_keys(const Schema& input);
  [[nodiscard]] std::optional<std::string> column_for_name(const std::string& name) const;

  const FlattenSettings& settings_;
  std::string stream_;
  bool closed_;  // The root allows no undeclared members.
  bool opened_an_open_object_ = false;
  std::unordered_map<std::string, Column> columns_;
  std::map<Path, bool> is_text_;  // For each declared path that has a column, or shares one's name.
  std::set<Path> opened_;
  Flattening earlier_;
  Flattening flattening_;
  SchemaPtr schema_;
};

}  // namespace distributary
