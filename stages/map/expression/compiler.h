// Turns a syntax tree into closures. What does not depend on the record is worked out once, here.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "stages/map/expression/expression.h"

namespace distributary::python {

class Compiler {
 public:
  struct Compiled {
    Code code;
    std::optional<Value> constant = {};
  };

  Compiler(const Scope& scope, const std::set<std::string>& hidden) : scope_(scope), hidden_(hidden) {}

  Compiled compile(const Node& node);

 private:
  struct Operands {
    std::vector<Code> codes;
    bool constant = true;
  };
  using Variable = std::shared_ptr<Value>;
  using Assign = std::function<void(Frame&, Value)>;

  Operands operands(std::span<const Node> nodes);
  static Compiled constant(Value value);
  [[nodiscard]] Compiled folded(bool is_constant, Code code) const;

  // In compile_names.cpp.
  [[nodiscard]] const Variable* variable(const std::string& name) const;
  [[nodiscard]] const Builtin* builtin_named(const Node& node) const;
  Compiled name(const Node& node);
  [[nodiscard]] Compiled member(const std::string& name) const;
  Compiled attribute(const Node& node);
  Compiled call(const Node& node);
  Compiled function_call(const Node& node, const Builtin& function);
  Compiled method_call(const Node& node);

  // In compiler.cpp.
  [[nodiscard]] Compiled literal(const Node& node) const;
  Compiled subscript(const Node& node);
  Compiled comparison(const Node& node);
  Compiled logic(const Node& node);
  Compiled collection(const Node& node);
  Assign filler(const Node& item, bool& is_constant);
  Compiled comprehension(const Node& node);
  Assign clauses(const Node& node, size_t clause);
  Assign target(const Node& node);
  Compiled f_string(const Node& node);

  const Scope& scope_;
  const std::set<std::string>& hidden_;
  std::vector<std::pair<std::string, Variable>> variables_;
  Value config_;
};

}  // namespace distributary::python
