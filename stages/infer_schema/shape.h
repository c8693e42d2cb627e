// What a stream's records have shown so far: each path, in order of first appearance, and the kinds found there.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/json/json.h"
#include "engine/json/row.h"
#include "stages/infer_schema/covered_fields.h"

namespace distributary {

class Shape {
 public:
  // Later paths pass undeclared.
  static constexpr size_t max_properties = 1500;

  // If it does, `known` learns what it can about the record's fields.
  [[nodiscard]] bool covers(const Cell& record, CoveredFields& known) const { return covers(record, 0, known); }
  void widen(const Cell& record) { revision_ += widen(record, 0) ? 1U : 0U; }
  // Adds what `later` has seen, and forgets paths past the limit.
  void merge(const Shape& later);

  [[nodiscard]] Json properties() const { return schema_of(0)["properties"]; }
  // Goes up when widen() changes properties().
  [[nodiscard]] uint64_t revision() const { return revision_; }
  bool operator==(const Shape& other) const { return nodes_ == other.nodes_; }

 private:
  static constexpr size_t absent = SIZE_MAX;

  struct Node {
    size_t parent = 0;
    std::string name;
    bool is_items = false;
    bool declared = true;
    Sorts sorts = 0;
    std::map<std::string, size_t, std::less<>> members;
    size_t items = absent;

    bool operator==(const Node&) const = default;
  };

  [[nodiscard]] bool covers(const Cell& value, size_t node, CoveredFields& known) const;
  bool widen(const Cell& value, size_t node);
  [[nodiscard]] size_t find_child(size_t parent, bool is_items, std::string_view name) const;
  size_t add_child(size_t parent, bool is_items, std::string_view name);
  [[nodiscard]] Json schema_of(size_t node) const;

  std::vector<Node> nodes_ = std::vector<Node>(1);
  size_t declared_properties_ = 0;
  uint64_t revision_ = 0;
  // A chunk that fills the shape goes on noting paths, as it may have guessed wrong which of them are declared.
  bool settled_full_ = false;
};

}  // namespace distributary
