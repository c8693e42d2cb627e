#include "engine/json/row.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <new>
#include <unordered_map>

#include "engine/json/strings.h"

namespace distributary {

void move_to(Cell& cell, Field* field, FieldTable& fields) {
  cell.field = field;
  for (Cell& child : Children(cell)) {
    move_to(child, cell.kind == Kind::array ? fields.items(field) : fields.member(field, child.field->name), fields);
  }
}

Cell Cell::null(Field* field) {
  static constexpr std::array<char, padding> text{"null"};
  return scalar(field, Kind::null, {text.data(), 4});
}

std::string_view Cell::decoded(std::string& scratch) const {
  unescape({text + 1, size - 2}, scratch);
  return scratch;
}

Row::~Row() { std::free(begin_); }

void Row::grow() {
  const size_t used = size();
  const size_t capacity = std::max(size_t{64}, 2 * static_cast<size_t>(limit_ - begin_));
  auto* cells = static_cast<Cell*>(std::realloc(begin_, capacity * sizeof(Cell)));
  if (cells == nullptr) throw std::bad_alloc();
  begin_ = cells;
  end_ = cells + used;
  limit_ = cells + capacity;
}

void Row::merge_repeated_members(size_t first) {
  const std::vector<Cell> cells(begin_ + first, end_);
  std::unordered_map<const Field*, const Cell*> last_value;
  for (size_t at = 0; at < cells.size(); at += cells[at].extent) last_value[cells[at].field] = &cells[at];
  end_ = begin_ + first;
  for (size_t at = 0; at < cells.size(); at += cells[at].extent) {
    if (const auto value = last_value.extract(cells[at].field))
      end_ = std::copy_n(value.mapped(), value.mapped()->extent, end_);
  }
}

void Row::erase(Cell& member) {
  const uint32_t extent = member.extent;
  for (Cell* cell = begin_; cell != &member;) {
    if (cell + cell->extent <= &member) {
      cell += cell->extent;
    } else {
      cell->extent -= extent;
      cell->text = nullptr;
      ++cell;
    }
  }
  end_ = std::copy(&member + extent, end_, &member);
}

void Row::rename(Cell& top_level_member, std::string_view name, FieldTable& fields) {
  move_to(top_level_member, fields.member(top_level_member.field->parent, name), fields);
  root().text = nullptr;
}

std::vector<std::string> Row::names() const {
  std::vector<std::string> names;
  for (const Cell& member : Children(root())) names.emplace_back(member.field->name);
  return names;
}

Cell* Row::find(std::string_view name) const {
  for (Cell& member : Children(root())) {
    if (member.field->name == name) return &member;
  }
  return nullptr;
}

}  // namespace distributary
