// All that knows the first format, of release 0.3. There each table kept a mark for each input: how many bytes of it
// the table had, and their XXH3. It kept no place.
//
// The first entry of a history makes a segment of each such mark. The first file that starts with a mark's text
// inherits its segment, and a table gives up its old marks with its next commit.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/base/hash.h"
#include "engine/stage/input_files.h"
#include "engine/table/history/history.h"
#include "engine/table/history/table_mark.h"

namespace distributary {

class TableStore;

// Looks at every table. The entry has no segment if none has an old mark.
[[nodiscard]] HistoryEntry import_old_marks(TableStore& store);
// The mark that they amount to. Nothing, if the history did not start from them.
[[nodiscard]] std::optional<TableMark> migrated_mark(const History& history, const std::string& stream,
                                                     const std::vector<OldMark>& old);

// Finds the segments that an input inherits.
class Inheritance {
 public:
  explicit Inheritance(const History& history);

  // None, unless one of them has no heir yet. Throws if the file cannot be read.
  [[nodiscard]] std::vector<uint32_t> of_file(const InputFiles& files, const StampedFile& file);
  [[nodiscard]] std::vector<uint32_t> of_load_id(const std::string& load_id) const;

 private:
  const History& history_;
  std::map<uint64_t, std::unordered_multimap<uint64_t, uint32_t>> by_bytes_and_hash_;
  std::unordered_map<uint64_t, uint64_t> longest_by_head_;
  std::set<uint32_t> without_heir_;
};

// A pipe cannot be read beforehand, so it is compared with the old marks of its load id as it passes.
class OldPipeCheck {
 public:
  explicit OldPipeCheck(std::vector<OldMark> marks);

  // False once the text differs.
  [[nodiscard]] bool add(std::string_view text);
  [[nodiscard]] bool has_passed_all() const { return marks_.empty(); }

 private:
  std::vector<OldMark> marks_;  // The nearest last.
  std::unique_ptr<XXH3_state_t> state_ = std::make_unique<XXH3_state_t>();
  uint64_t bytes_ = 0;
};

}  // namespace distributary
