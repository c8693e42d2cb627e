// The JSON in which the driver of a spread run learns of its syncs and commits, and tells the committers.
#pragma once

#include <span>
#include <vector>

#include "distributary/json.h"
#include "engine/stage/trace.h"
#include "engine/table/load_report.h"
#include "engine/table/syncs.h"

namespace distributary {

[[nodiscard]] Json to_wire(std::span<const TraceEntry> trace);
[[nodiscard]] Json to_wire(const SyncOutcomes& outcomes);
[[nodiscard]] Json to_wire(const LoadReport& report);
[[nodiscard]] std::vector<TraceEntry> trace_from_wire(const Json& json);
[[nodiscard]] SyncOutcomes outcomes_from_wire(const Json& json);
[[nodiscard]] LoadReport report_from_wire(const Json& json);

}  // namespace distributary
