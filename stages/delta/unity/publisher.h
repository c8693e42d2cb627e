// Registers Delta tables in Unity Catalog as external tables, in a schema named after a ref.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "distributary/json.h"
#include "engine/base/options.h"

namespace distributary::delta {

struct UnityTarget {
  std::string catalog;
  std::string ref;
  bool allow_older = false;
  // Tables are marked with this, and only those so marked are ever replaced or pruned.
  std::string owner = "output";
};

// Where a commit stands. Either number can fall in a newer one, as when a branch or a table is made anew, so it takes
// both to call a commit older.
struct CommitOrder {
  int64_t sequence = 0;
  int64_t time = 0;
};

struct UnityTable {
  std::string name;
  std::string location;  // A path, or `s3://BUCKET/KEY`.
  Json metadata;         // The value of the `metaData` action.
  std::optional<CommitOrder> order = {};
};

// Reads `output.unity`.
[[nodiscard]] std::optional<UnityTarget> read_unity_options(Options& output);

// Throws unless the catalog can be reached, so that a mistake shows before the work and not after it.
void require_unity_catalog(const UnityTarget& target);

// Changes nothing unless every table may be registered.
void publish_to_unity(const UnityTarget& target, std::span<const UnityTable> tables);

}  // namespace distributary::delta
