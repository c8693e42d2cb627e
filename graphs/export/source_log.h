// The part of a table's log that an export holds: the last checkpoint, and the entries from there on.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "distributary/json.h"
#include "graphs/export/table_source.h"

namespace distributary {

struct LogRange {
  std::optional<int64_t> checkpoint;
  int64_t version = 0;
};

struct SourceLog {
  LogRange range;
  std::vector<Json> checkpoint;
  std::map<int64_t, std::vector<Json>> entries;

  // The value of the newest action of this kind, or null.
  [[nodiscard]] const Json& newest(std::string_view kind) const;
};

// Reads to the newest version, or else no further than `limit`. Throws for a table that its log does not hold whole.
[[nodiscard]] SourceLog read_source_log(TableSource& source, const std::optional<LogRange>& limit);

}  // namespace distributary
