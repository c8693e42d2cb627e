#include "engine/json/moved_fields.h"

namespace distributary {

Field* MovedFields::field_for(const Field& source, std::string_view name) {
  Field* field = first_named(name);
  if (field->last_source != nullptr && original_path(*field) != original_path(source)) {
    Field*& later = later_[{field, original_path(source)}];
    field = later != nullptr ? later : later = fields_.member(fields_.add_root(), name);
  }
  if (field->last_source == nullptr) field->last_source = &source;
  return field;
}

}  // namespace distributary
