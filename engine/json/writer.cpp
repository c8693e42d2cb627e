#include "engine/json/writer.h"

#include <cstring>
#include <string>

#include "engine/json/strings.h"

namespace distributary {

void write_members(const Cell& object, Buffer& out) {
  char* at = out.reserve(padding);
  const char* limit = out.limit() - padding;  // Up to here, a short member fits without measuring.
  const Cell* const end = &object + object.extent;
  for (const Cell* cell = &object + 1; cell != end;) {
    const std::string_view label = cell->field->label;
    const std::string_view json = cell->json();
    if (!is_container(cell->kind) && at <= limit && ((label.size() | json.size()) < padding / 2)) [[likely]] {
      std::memcpy(at, label.data(), padding / 2);
      at += label.size();
      std::memcpy(at, json.data(), padding / 2);
      at += json.size();
      ++cell;
    } else if (!is_container(cell->kind) && at + label.size() + json.size() <= limit) {
      at = copy_padded(copy_padded(at, label), json);
      ++cell;
    } else {
      out.end_at(at);
      out.append_padded(label);
      write_json(*cell, out);
      at = out.reserve(padding);
      limit = out.limit() - padding;
      cell += cell->extent;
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

void write_compact_json(const Cell& value, Buffer& out) {
  if (!is_container(value.kind)) {
    std::string scratch;
    return value.kind == Kind::string && value.escaped ? out.append(quote(value.string(scratch)))
                                                       : out.append_padded(value.json());
  }
  const bool is_object = value.kind == Kind::object;
  out.append(is_object ? '{' : '[');
  for (const Cell& child : Children(value)) {
    if (&child != &value + 1) out.append(',');
    if (is_object) out.append_padded(child.field->label.substr(1));
    write_compact_json(child, out);
  }
  out.append(is_object ? '}' : ']');
}

}  // namespace distributary
