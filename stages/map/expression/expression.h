// An expression, compiled for one worker and one schema.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "distributary/json.h"
#include "engine/json/path.h"
#include "stages/map/expression/syntax.h"
#include "stages/map/python/builtins.h"

namespace distributary::python {

// What the names in an expression stand for.
struct Scope {
  Runtime* runtime;
  Heap* constants;  // Holds what is worked out at compile time.
  const Json* config;
  std::string stream_name;
  std::string original_stream_name;
  std::optional<std::string> self = {};  // The property that is being assigned.
  bool mutating = false;                 // Some expression of the map changes a list or dict.
};

// What one record's expressions share.
struct Frame {
  Runtime& runtime;
  const Row* row;  // Null where there is no record, as in an alias.
  Value record = {};
  Value config = {};
  uint64_t steps = 0;

  static constexpr uint64_t max_steps = 100'000'000;

  Value whole_record() { return record.is(Type::absent) ? record = runtime.heap->value_of(row->root()) : record; }
};

using Code = std::function<Value(Frame&)>;

// `hidden` holds the names of functions and modules that the record has as members. Raises for what is not supported.
[[nodiscard]] Code compile(const Node& tree, const Scope& scope, const std::set<std::string>& hidden);

// The functions and modules that `tree` names and that a member could hide.
[[nodiscard]] std::set<std::string> hideable_names(const Node& tree);
[[nodiscard]] bool has_effect(const Node& tree, Effect effect);
// Whether `name`, standing alone, means a member of the record.
[[nodiscard]] bool means_member(const std::string& name);

[[noreturn]] void raise_changed_config();

class Expression {
 public:
  // `tree` must outlive it. `properties` is what the schema declares.
  Expression(const Node& tree, Scope scope, const Json& properties);

  Value evaluate(Frame& frame);

 private:
  const Code& variant(uint64_t hidden_bits);

  const Node* tree_;
  Scope scope_;
  // A member called `json` hides the module, so there is a variant for each set of such members that records have.
  std::vector<std::pair<std::string, FieldFinder>> hideable_;
  std::map<uint64_t, Code> variants_;
};

}  // namespace distributary::python
