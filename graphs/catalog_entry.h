// One stream's entry in a catalog, built up from each SCHEMA that the stream has had.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_set>
#include <utility>

#include "distributary/json.h"
#include "engine/schema/fitted_schema.h"
#include "engine/schema/outline.h"

namespace distributary {

class CatalogEntry {
 public:
  explicit CatalogEntry(std::string stream) : stream_(std::move(stream)) {}

  void add_version(const SchemaPtr& schema);
  // Everything in it is selected.
  [[nodiscard]] Json build(uint64_t records) const;

 private:
  [[nodiscard]] Json schema() const;
  [[nodiscard]] Json partly_declared() const;

  std::string stream_;
  SchemaPtr latest_;  // Null for a stream that only an ACTIVATE_VERSION names.
  FittedSchema fitted_;
  Outline ever_declared_;
  std::unordered_set<uint64_t> versions_;
  std::map<Path, size_t> versions_declaring_;
};

}  // namespace distributary
