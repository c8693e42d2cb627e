#include "engine/json/path.h"

#include <algorithm>

#include "engine/base/hash.h"
#include "engine/base/unicode.h"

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

std::string escaped_dotted(const Path& path) {
  Path escaped;
  for (const std::string& name : path) {
    std::string& text = escaped.emplace_back();
    for (const char byte : name) text.append(byte == '.' ? "\\" : "") += byte;
  }
  return dotted(escaped);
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

FieldFinder FieldFinder::in_any_encoding(const Path& path) {
  FieldFinder finder(path);
  finder.first_.tries_other_encodings = !is_ascii(finder.first_.name);
  for (Step& step : finder.further_) step.tries_other_encodings = !is_ascii(step.name);
  return finder;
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
  return tries_other_encodings ? search_other_encoding(object) : nullptr;
}

// What it finds is not remembered, since the next record may have both.
Cell* FieldFinder::Step::search_other_encoding(Cell* object) const {
  for (Cell& member : Children(*object)) {
    if (!is_ascii(member.field->name) && to_nfc(member.field->name) == to_nfc(name)) return &member;
  }
  return nullptr;
}

}  // namespace distributary
