// The syntax tree of a Python expression.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stages/map/python/operators.h"
#include "stages/map/python/value.h"

namespace distributary::python {

struct Node {
  enum class Form : uint8_t {
    omitted,        // A slice's bound that was left out.
    literal,        // Of `type`. `text` is a string's value, or a number's source.
    name,           // `text`
    attribute,      // children[0].text
    subscript,      // children[0][children[1]]
    slice,          // children[0][children[1]:children[2]:children[3]]
    call,           // children[0](children[1...]); `words` names the last arguments.
    sign,           // text children[0]
    negation,       // not children[0]
    arithmetic,     // children[0] operation children[1]
    comparison,     // children[0] words[0] children[1] ...
    logic,          // children[0] text children[1] ...
    conditional,    // children[1] if children[0] else children[2]
    collection,     // A list, tuple, set or dict, by `type`. A dict's children are pairs.
    pair,           // children[0]: children[1]
    unpacking,      // *children[0] or **children[0]
    comprehension,  // Of `type`; children[0] for each round of the clauses that follow.
    for_clause,     // for children[0] in children[1]
    if_clause,      // if children[0]
    f_string,       // Its parts.
    formatted,      // {children[0]:children[1]}
  };

  Form form = Form::omitted;
  std::vector<Node> children = {};
  std::string text = {};
  Type type = Type::absent;
  Operator operation = Operator::add;
  std::vector<std::string> words = {};
  size_t height = 1;
};

inline constexpr size_t max_expression_bytes = size_t{1} << 20;
inline constexpr size_t max_expression_height = 1000;
inline constexpr size_t max_brackets = 200;

// Raises for a syntax error, and for syntax that is not supported.
[[nodiscard]] Node parse(std::string_view source);

// `a.b.c` for that chain of a name and attributes.
[[nodiscard]] std::optional<std::string> dotted_name(const Node& node);

}  // namespace distributary::python
