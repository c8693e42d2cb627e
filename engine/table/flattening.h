// What a flatten tells manage_schema about a schema, in Schema::Traits::flattening. Paths are as in member_path.h.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "distributary/json.h"
#include "engine/schema/schema.h"

namespace distributary {

class Flattening {
 public:
  struct Source {
    std::string path;
    Json property;
  };

  // `schema` need not have been flattened.
  explicit Flattening(const Schema& schema);
  explicit Flattening(size_t by) : stage(by) {}

  void add_source(const std::string& name, Source source);
  void add_key(const std::string& name, std::string path) { keys_[name].push_back(std::move(path)); }
  [[nodiscard]] Json json() const;

  // The declared members that gave a property its name. A schema has room only for the first one's type.
  [[nodiscard]] std::vector<Source> sources_of(const std::string& name, const Json& property) const;
  // The paths of the schema's keys, in their order.
  [[nodiscard]] std::vector<std::string> key_paths(const Schema& schema) const;

  size_t stage = 0;  // Which of the pipeline's flattens it was.

 private:
  std::map<std::string, std::vector<Source>> sources_;
  std::map<std::string, std::vector<std::string>> keys_;
};

}  // namespace distributary
