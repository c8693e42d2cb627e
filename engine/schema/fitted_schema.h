// One JSON Schema that fits a stream's records under every SCHEMA that it has had.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "distributary/json.h"
#include "engine/schema/schema.h"

namespace distributary {

class FittedSchema {
 public:
  void add_version(const SchemaPtr& schema);
  // A record had this top-level member, though the SCHEMA in force did not declare it.
  void add_undeclared(const std::string& name) {
    if (undeclared_.size() <= most_undeclared) undeclared_.insert(name);
  }

  [[nodiscard]] Json build() const;
  // The stream's only schema, or null if it has had several.
  [[nodiscard]] const Schema* sole() const { return versions_.empty() ? latest_.get() : nullptr; }

 private:
  // Objects keyed by ids have endless names. Past this many, any name that a version lacks counts as one of them.
  static constexpr size_t most_undeclared = 1500;

  struct Property {
    size_t position;
    size_t versions = 0;  // How many declare it.
  };

  void merge(const Schema& version);

  SchemaPtr latest_;
  // The rest is empty until there are two versions.
  Json keywords_;  // Those that all versions share.
  Json properties_ = Json::object();
  std::unordered_map<std::string, Property> declared_;
  bool definitions_differ_ = false;
  std::unordered_set<uint64_t> versions_;
  std::set<std::string> undeclared_;
};

}  // namespace distributary
