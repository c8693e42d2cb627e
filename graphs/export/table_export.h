// Exports one table, once.
//
// A manifest beside the table's folder is written first and fixes the version. So an export that was cut short is
// finished as it began, and a finished one stays as it is, even if the table has moved on.
#pragma once

#include <cstdint>
#include <string>

#include "distributary/json.h"
#include "graphs/export/table_source.h"

namespace distributary {

struct ExportedTable {
  std::string name;
  std::string location;
  int64_t version = 0;
  int64_t time = 0;  // Of that version, in milliseconds; zero if the log does not say.
  Json metadata;
  bool was_there = false;
};

// Writes `folder/name`.
[[nodiscard]] ExportedTable export_table(TableSource& source, const std::string& folder, const std::string& name,
                                         bool copy);

}  // namespace distributary
