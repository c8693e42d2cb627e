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
// What parse_path reads back.
[[nodiscard]] std::string escaped_dotted(const Path& path);
[[nodiscard]] Path path_of(const Field& field);

// Looks for one path in row after row. It belongs to one worker.
class FieldFinder {
 public:
  // An empty path finds the whole row.
  explicit FieldFinder(const Path& path);
  // One that finds the path however the record encodes its accents.
  static FieldFinder in_any_encoding(const Path& path);

  // Null when the path is absent, or leads through something that is not an object.
  Cell* find(const Row& row) {
    if (row.root().kind != Kind::object) return nullptr;
    Cell* cell = first_.find_in(row.begin());
    return further_.empty() ? cell : find_further(cell);
  }

 private:
  struct Step {
    Step(const std::string& its_name, size_t its_depth);

    const Field* last_found = nullptr;
    uint32_t last_offset = 0;
    uint32_t depth;
    uint64_t hash;
    std::string name;
    bool tries_other_encodings = false;

    Cell* find_in(Cell* object) {
      if (last_offset < object->extent && object[last_offset].field == last_found) [[likely]]
        return object + last_offset;
      return search(object);
    }
    Cell* search(Cell* object);
    [[gnu::noinline]] Cell* search_other_encoding(Cell* object) const;
  };

  Cell* find_further(Cell* cell);

  std::vector<Step> further_;
  Step first_;  // Most paths have no other, and here it needs no cache line of its own.
};

}  // namespace distributary
