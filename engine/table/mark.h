#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace distributary {

// How far an input was loaded into a table. The input is known by its text up to there, whatever its name.
struct Mark {
  // An input whose first this many bytes are unlike any marked one's need not be read further to be ruled out.
  static constexpr uint64_t head_bytes = uint64_t{1} << 20;

  struct Key {
    uint64_t bytes = 0;  // Of text, unpacked, to the end of a message.
    uint64_t hash = 0;
    std::string load_id = {};  // For a pipe.

    auto operator<=>(const Key&) const = default;
  };

  Key key;
  uint64_t head = 0;      // The hash of the first head_bytes; zero for less text than that.
  bool complete = false;  // The input ended here. Other marks give way to later ones.
  std::string file = {};  // Only for people to read.
  // Where rejected lines and withheld versions start, in order. A later run that can take one does not skip it.
  static constexpr size_t most_gaps = 1000;
  std::vector<uint64_t> gaps = {};
  static constexpr uint64_t nowhere = UINT64_MAX;
  uint64_t unlisted_from = nowhere;  // There may be more gaps from here on. A full list implies it.
  // A gap was filled here, by a run that has not ended well, so keyed rows and versions after it must be done again.
  uint64_t redo_from = nowhere;

  void add_gap(uint64_t position);
  [[nodiscard]] bool has_gap(uint64_t position) const;
  [[nodiscard]] uint64_t listed_to() const;
  // As in `17,204`, or `17,204+205` with unlisted ones, or `204!17` with a part to do again.
  [[nodiscard]] std::string gaps_as_text() const;
  void read_gaps(std::string_view text);
};

using Marks = std::map<Mark::Key, Mark>;

}  // namespace distributary
