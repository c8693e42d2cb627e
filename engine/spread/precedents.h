// Lets the parts of an archive be replayed apart, and still give the rows that one run over all of it gives.
//
// What a line leads to depends on few of the lines before it: a SCHEMA, an ACTIVATE_VERSION, a record that changed its
// table, the first to be rejected. These are the precedents. A run that reads those of all earlier parts first, and
// throws their rows away, meets its own part in the very state that the one run would.
//
// Which lines they are depends on that state too, so they are guessed and the parts are run again. When no part finds
// one that was not guessed, the first part's are right, so the second's are, and so on.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "engine/stage/chunk.h"
#include "engine/stage/source.h"

namespace distributary {

// Orders messages across the archive: the part, the offset in its text, and that in the files of a BATCH there.
using MessagePlace = std::tuple<uint32_t, uint64_t, uint64_t>;
// Each is one message, without a newline.
using Precedents = std::map<MessagePlace, std::string>;

// Gives a chunk for each precedent, and then those of `part`, if any. `precedents` must outlive it.
[[nodiscard]] std::unique_ptr<Source> after_precedents(const Precedents& precedents, std::unique_ptr<Source> part);

// Threads: the emitter's.
class PrecedentFinder {
 public:
  // Where in the chunk's text each precedent starts. Give it every chunk of a table output in turn.
  [[nodiscard]] std::set<size_t> find_in(const Chunk& chunk);

 private:
  struct Rows {
    uint64_t table = 0;
    bool had_unversioned = false;
  };

  bool is_precedent(const Chunk& chunk, const Event& event);
  bool is_precedent(const Rejection& rejection);

  std::vector<Rows> rows_;                           // By stream id.
  std::map<std::string, std::string> schemas_;       // The message in force, by source.
  std::set<std::pair<std::string, int64_t>> syncs_;  // Those that have had a record.
  std::set<const void*> subjects_;                   // Of checkpoints.
  std::set<std::pair<const FieldWatch*, bool>> sightings_;
  // The kinds of rejection since the last SCHEMA or ACTIVATE_VERSION that was a precedent.
  std::set<std::tuple<std::vector<std::string>, std::string, bool, bool>> rejections_;
};

// The message at `position` of the chunk, in a form that stands alone.
[[nodiscard]] std::string message_at(const Chunk& chunk, size_t position);

}  // namespace distributary
