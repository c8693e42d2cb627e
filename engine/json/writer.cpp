#include "engine/json/writer.h"

namespace distributary {

void write_members(const Cell& object, Buffer& out) {
  char* at = out.end();
  const char* limit = out.limit();
  const Cell* const end = &object + object.extent;
  for (const Cell* cell = &object + 1; cell != end;) {
    const std::string_view label = cell->field->label;
    if (is_container(cell->kind) || label.size() + cell->size > static_cast<size_t>(limit - at)) [[unlikely]] {
      out.end_at(at);
      out.append_padded(label);
      write_json(*cell, out);
      at = out.end();
      limit = out.limit();
      cell += cell->extent;
    } else {
      const std::string_view json = cell->json();
      at = copy_padded(copy_padded(at, label), json);
      ++cell;
    }
  }
  out.end_at(at);
}

void write_json(const Cell& value, Buffer& out) {
  if (value.text != nullptr) {
    out.append_padded(value.json());
    return;
  }
  // Every child is written with a comma before it; the first comma then becomes the opening bracket.
  const size_t opening = out.size();
  if (value.extent == 1) out.append(',');
  if (value.kind == Kind::object) {
    write_members(value, out);
  } else {
    for (const Cell& element : Children(value)) {
      out.append(',');
      write_json(element, out);
    }
  }
  out.data()[opening] = value.kind == Kind::object ? '{' : '[';
  out.append(value.kind == Kind::object ? '}' : ']');
}

}  // namespace distributary
