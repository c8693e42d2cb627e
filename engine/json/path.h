// Paths into a record, as users write them: `a.b`, with `\.` for a dot within a name.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/json/row.h"

namespace distributary {

using Path = std::vector<std::string>;

[[nodiscard]] Path parse_path(std::string_view text);
[[nodiscard]] std::string dotted(const Path& path);
[[nodiscard]] Path path_of(const Field& field);

// Looks for one path in row after row. It belongs to one worker.
class FieldFinder {
 public:
  explicit FieldFinder(const Path& path);

  // Null when the path is absent, or leads through something that is not an object.
  Cell* find(const Row& row) {
    Cell* cell = row.begin();
    for (Step& step : steps_) {
      if (cell->kind != Kind::object) return nullptr;
      cell = step.find_in(cell);
      if (cell == nullptr) return nullptr;
    }
    return cell;
  }

 private:
  struct Step {
    std::string name;
    uint64_t hash;
    uint32_t depth;
    const Field* last_found = nullptr;

    // Visiting every cell is quicker than hopping from member to member, where each hop waits for the one before.
    Cell* find_in(Cell* object) {
      for (Cell *cell = object + 1, *end = object + object->extent; cell != end; ++cell) {
        const Field* field = cell->field;
        if (field->name_hash == hash && (field == last_found || (field->depth == depth && field->name == name))) {
          last_found = field;
          return cell;
        }
      }
      return nullptr;
    }
  };

  std::vector<Step> steps_;
};

}  // namespace distributary
