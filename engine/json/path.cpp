#include "engine/json/path.h"

#include <algorithm>

#include "engine/base/hash.h"

namespace distributary {

Path parse_path(std::string_view text) {
  Path path(1);
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '.') {
      path.emplace_back();
    } else {
      if (text.substr(at).starts_with("\\.")) ++at;
      path.back() += text[at];
    }
  }
  return path;
}

std::string dotted(const Path& path) {
  std::string text;
  for (const std::string& name : path) text.append(&name == path.data() ? "" : ".").append(name);
  return text;
}

Path path_of(const Field& field) {
  Path path;
  for (const Field* step = &field; step->parent != nullptr; step = step->parent) path.emplace_back(step->name);
  std::ranges::reverse(path);
  return path;
}

FieldFinder::Step::Step(const std::string& its_name, size_t its_depth)
    : depth(static_cast<uint32_t>(its_depth)), hash(hash_of(its_name)), name(its_name) {}

FieldFinder::FieldFinder(const Path& path) : first_(path.empty() ? "" : path[0], path.empty() ? 0 : 1) {
  for (size_t depth = 2; depth <= path.size(); ++depth) further_.emplace_back(path[depth - 1], depth);
}

Cell* FieldFinder::find_further(Cell* cell) {
  for (Step& step : further_) cell = cell != nullptr && cell->kind == Kind::object ? step.find_in(cell) : nullptr;
  return cell;
}

// Visiting every cell is quicker than hopping from member to member, where each hop waits for the one before.
Cell* FieldFinder::Step::search(Cell* object) {
  if (depth == 0) return object;
  for (Cell *cell = object + 1, *end = object + object->extent; cell != end; ++cell) {
    const Field* field = cell->field;
    if (field->name_hash == hash && (field == last_found || (field->depth == depth && field->name == name))) {
      last_found = field;
      last_offset = static_cast<uint32_t>(cell - object);
      return cell;
    }
  }
  return nullptr;
}

}  // namespace distributary
