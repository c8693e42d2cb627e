#include "engine/json/field.h"

#include "engine/base/hash.h"
#include "engine/json/strings.h"

namespace distributary {

Field* FieldTable::add(Field* parent) {
  Field& field = *fields_.emplace_back(storage_.create(Field(), {}));
  field.next = field.first = &unexpected_;
  field.parent = parent;
  field.depth = parent == nullptr ? 0 : parent->depth + 1;
  return &field;
}

Field* FieldTable::member(Field* parent, std::string_view name) {
  const uint64_t name_hash = hash_of(name);
  const uint64_t hash = name_hash + reinterpret_cast<uintptr_t>(parent) / alignof(Field);
  Field* field = index_.find(hash, [&](const Field& known) { return known.parent == parent && known.name == name; });
  if (field != nullptr) return field;
  field = add(parent);
  field->name_hash = name_hash;
  field->has_plain_name = is_plain(name);
  field->label = text_.copy(',' + quote(name) + ':');
  field->name = field->label.size() == name.size() + 4 ? field->label.substr(2, name.size()) : text_.copy(name);
  index_.insert(hash, field);
  return field;
}

}  // namespace distributary
