// An outline of a chunk's Singer messages, as they were before any stage. It shows where a tap's syncs begin and end.
#pragma once

#include <cstdint>
#include <string>

#include "engine/stage/version.h"

namespace distributary {

// One message; or one stream's records of one version, with only other streams' records between them.
struct TraceEntry {
  enum class Sort : uint8_t { input, schema, records, batch_records, activation, state, rejection };

  Sort sort;
  std::string source;  // Empty for a rejection that may be any stream's. The text of a STATE, if it may open its input.
  uint64_t first;      // Where its first and last messages start.
  uint64_t last;
  int64_t version = no_version;
  uint64_t records = 0;

  [[nodiscard]] bool has_records() const { return sort == Sort::records || sort == Sort::batch_records; }
};

}  // namespace distributary
