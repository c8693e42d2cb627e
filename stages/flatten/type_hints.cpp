#include "stages/flatten/type_hints.h"

#include <algorithm>
#include <cstring>
#include <string>

#include "engine/table/table.h"

namespace distributary {

bool TypeHints::is_hint(const Field& field) { return field.name.starts_with(hint_prefix) || field.name == object_hint; }

void TypeHints::take_all(Row& row) { row.end_at(take_within(row.begin(), row.begin())); }

// Moves the object at `in` to `out` without its hints, and returns its new end.
Cell* TypeHints::take_within(Cell* in, Cell* out) {
  const Cell* const end = in + in->extent;
  Cell& object = *out++ = *in++;
  while (in != end) {
    const uint32_t extent = in->extent;
    if (is_hint(*in->field)) {
      Path path = path_of(*in->field);
      path.back().erase(0, hint_prefix.size());
      if (path.back().empty()) path.pop_back();
      // Of a list, the last is the column's type.
      const Cell& type = in->kind == Kind::array ? in[extent - 1] : *in;
      const std::string column = path.empty() ? "" : names_.of(path);
      Field* const field = columns_.field_for(*in->field, std::string(hint_prefix) + column);
      hints_.push_back({columns_.first_named(column), is_container(type.kind) ? Cell::null(field) : type});
      hints_.back().type.field = field;
    } else if (in->kind == Kind::object) {
      out = take_within(in, out);
    } else {
      std::memmove(out, in, extent * sizeof(Cell));
      out += extent;
    }
    in += extent;
  }
  if (const auto extent = static_cast<uint32_t>(out - &object); extent != object.extent) {
    object.extent = extent;
    object.text = nullptr;
  }
  return out;
}

bool TypeHints::is_hinted(const Field* first_of_name) const {
  return std::ranges::count(hints_, first_of_name, &Hint::column) != 0;
}

}  // namespace distributary
