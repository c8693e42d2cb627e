// Fields for members that a stage moves to the top of a row. Two members may get one name, but never one Field, so
// later stages can tell them apart, and can tell where each came from.
//
// Threads: one worker's.
#pragma once

#include <map>
#include <string_view>
#include <utility>

#include "engine/json/field.h"
#include "engine/json/path.h"

namespace distributary {

// What a member had before any stage moved it.
[[nodiscard]] inline const Field& original_field(const Field& field) {
  return field.last_source != nullptr ? original_field(*field.last_source) : field;
}
[[nodiscard]] inline Path original_path(const Field& field) { return path_of(original_field(field)); }

class MovedFields {
 public:
  explicit MovedFields(FieldTable& fields) : fields_(fields), root_(fields.add_root()) {}

  Field* field_for(const Field& source, std::string_view name);
  // The first of the Fields with that name, which stands for them all.
  Field* first_named(std::string_view name) { return fields_.member(root_, name); }

 private:
  FieldTable& fields_;
  Field* root_;
  std::map<std::pair<const Field*, Path>, Field*> later_;  // By the first of their name, and their original path.
};

}  // namespace distributary
