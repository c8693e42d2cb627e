// What a stream's records have shown so far: each path, in order of first appearance, and the kinds found there.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "distributary/json.h"
#include "engine/json/row.h"
#include "stages/infer_schema/covered_fields.h"

namespace distributary {

class Shape {
 public:
  // Later and deeper paths pass undeclared. A SCHEMA nests twice as deeply as its records, and must stay readable.
  static constexpr size_t max_properties = 1500;
  static constexpr size_t max_depth = 500;

  // If it does, `known` learns what it can about the record's fields.
  [[nodiscard]] bool covers(const Cell& record, CoveredFields& known) const { return covers(record, 0, known); }
  void widen(const Cell& record) { widen(record, 0); }

  [[nodiscard]] Json properties() const { return schema_of(0)["properties"]; }
  [[nodiscard]] uint64_t fingerprint() const { return fingerprint_; }

 private:
  static constexpr size_t absent = SIZE_MAX;

  struct Node {
    std::string name;
    uint64_t hash = 0;  // Of its path, and its place in the order.
    Sorts sorts = 0;
    std::map<std::string, size_t, std::less<>> members;
    size_t items = absent;
    size_t depth = 0;
  };

  [[nodiscard]] bool covers(const Cell& value, size_t node, CoveredFields& known) const;
  void widen(const Cell& value, size_t node);
  [[nodiscard]] size_t find_child(size_t parent, bool is_items, std::string_view name) const;
  [[nodiscard]] bool may_add_child(size_t parent, bool is_items) const;
  size_t add_child(size_t parent, bool is_items, std::string_view name);
  [[nodiscard]] Json schema_of(size_t node) const;

  std::vector<Node> nodes_ = std::vector<Node>(1);
  size_t properties_ = 0;
  uint64_t fingerprint_ = 0;
};

}  // namespace distributary
