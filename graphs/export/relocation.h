// Points a log's actions at where their files are, or at copies of them. Nothing else in an action changes.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "graphs/export/source_log.h"
#include "graphs/export/table_source.h"

namespace distributary {

// The files to copy, by their path in the export.
using Copies = std::map<std::string, SourceFile>;

// `copy_to` is the export's folder, if the data comes along. A file that is gone keeps its path, and is an error only
// if the last version needs it.
[[nodiscard]] Copies relocate(SourceLog& log, TableSource& source, const std::optional<std::string>& copy_to);

}  // namespace distributary
