// What `explain` prints.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "engine/flow/job.h"

namespace distributary {

// Each stream's last schema, by name.
using StreamSchemas = std::map<std::string, SchemaPtr>;

// Stands in for `real`: it discards the records and notes the schemas.
[[nodiscard]] std::unique_ptr<Sink> make_schema_collector(const Sink& real, StreamSchemas& schemas);

[[nodiscard]] std::string explain_graph(const Job& job);
// `store` is null unless the output is tables.
[[nodiscard]] std::string explain_streams(const Summary& summary, const StreamSchemas& schemas,
                                          const TableStore* store);

}  // namespace distributary
