#include "stages/map/expression/expression.h"

#include <algorithm>
#include <array>
#include <utility>

namespace distributary::python {

bool means_member(const std::string& name) {
  constexpr std::array reserved{"self", "record", "_", "config", "fake", "__stream_name__", "__original_stream_name__"};
  return std::ranges::find(reserved, name) == reserved.end();
}

std::set<std::string> hideable_names(const Node& tree) {
  std::set<std::string> names;
  if (tree.form == Node::Form::name &&
      (tree.text == "json" || tree.text == "datetime" || Builtins::all().function(tree.text) != nullptr)) {
    names.insert(tree.text);
  }
  for (const Node& child : tree.children) {
    const bool is_called =
        tree.form == Node::Form::call && &child == tree.children.data() && child.form == Node::Form::name;
    if (!is_called) names.merge(hideable_names(child));
  }
  return names;
}

bool has_effect(const Node& tree, Effect effect) {
  if (const std::optional<std::string> name = dotted_name(tree)) {
    if (const Builtin* function = Builtins::all().function(*name); function != nullptr && function->effect == effect)
      return true;
  }
  if (tree.form == Node::Form::call && tree.children[0].form == Node::Form::attribute &&
      std::ranges::count(Builtins::all().members(tree.children[0].text), effect, &Builtin::effect) != 0) {
    return true;
  }
  return std::ranges::any_of(tree.children, [&](const Node& child) { return has_effect(child, effect); });
}

void raise_changed_config() {
  raise("changing config is not supported: records are mapped in parallel, so nothing carries over between them");
}

Expression::Expression(const Node& tree, Scope scope, const Json& properties) : tree_(&tree), scope_(std::move(scope)) {
  uint64_t declared = 0;
  for (const std::string& name : hideable_names(tree)) {
    if (properties.find(name) != nullptr) declared |= uint64_t{1} << hideable_.size();
    hideable_.emplace_back(name, FieldFinder({name}));
  }
  variant(declared);
}

const Code& Expression::variant(uint64_t hidden_bits) {
  if (const auto known = variants_.find(hidden_bits); known != variants_.end()) return known->second;
  std::set<std::string> hidden;
  for (size_t name = 0; name < hideable_.size(); ++name) {
    if ((hidden_bits >> name & 1) != 0) hidden.insert(hideable_[name].first);
  }
  return variants_[hidden_bits] = compile(*tree_, scope_, hidden);
}

Value Expression::evaluate(Frame& frame) {
  uint64_t hidden_bits = 0;
  for (size_t name = 0; name < hideable_.size(); ++name) {
    if (hideable_[name].second.find(*frame.row) != nullptr) hidden_bits |= uint64_t{1} << name;
  }
  return variant(hidden_bits)(frame);
}

}  // namespace distributary::python
