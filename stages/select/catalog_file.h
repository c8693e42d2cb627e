// Reads a Singer catalog, from `discover` or from a tap, and checks its shape.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/json/path.h"
#include "engine/schema/outline.h"

namespace distributary {

// What the metadata under one breadcrumb says about selection.
struct CatalogMark {
  enum class Inclusion : uint8_t { available, automatic, unsupported };

  Inclusion inclusion = Inclusion::available;
  std::optional<bool> selected;
  std::optional<bool> selected_by_default;

  // Nothing, if it leaves that to the parent.
  [[nodiscard]] std::optional<bool> verdict() const {
    if (inclusion != Inclusion::available) return inclusion == Inclusion::automatic;
    return selected ? selected : selected_by_default;
  }
};

struct ListedStream {
  std::string source;  // Its name in the archive.
  std::string name;
  bool has_source = false;  // Taps do not write that key.
  bool has_row_count = false;
  Outline schema;
  std::map<Path, CatalogMark> marks;  // The empty path is the stream.
  std::set<Path> partly_declared;
};

// Throws an Error that names the place of the first mistake.
[[nodiscard]] std::vector<ListedStream> read_catalog(const std::string& path);

}  // namespace distributary
