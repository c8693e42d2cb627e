// What the input schema proves about an expression's result.
#pragma once

#include <bitset>
#include <string>

#include "distributary/json.h"
#include "stages/map/expression/syntax.h"

namespace distributary::python {

struct ResultType {
  std::bitset<static_cast<size_t>(Type::function) + 1> types;  // All of them, if nothing is known.
  const Json* schema = nullptr;                                // If it is a part of the input.
  bool is_plain_text = false;                                  // Certainly not a date and time.

  [[nodiscard]] bool may_be(Type type) const { return types[static_cast<size_t>(type)]; }
};

// `self` is the property that is being assigned.
[[nodiscard]] ResultType result_type(const Node& tree, const Json& record_schema, const Json& config,
                                     const std::string& self);

}  // namespace distributary::python
