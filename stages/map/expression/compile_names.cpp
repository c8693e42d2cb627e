// The part of the compiler that resolves names, attributes and calls.
#include <fmt/core.h>

#include <algorithm>

#include "engine/base/names.h"
#include "engine/json/strings.h"
#include "stages/map/expression/compiler.h"
#include "stages/map/python/calendar.h"
#include "stages/map/python/dict.h"

namespace distributary::python {
namespace {

using Form = Node::Form;

void check_attribute(const std::string& name) {
  if (name.starts_with('_') || name.starts_with("func_"))
    raise(fmt::format("the attribute .{0} is not allowed; a member of that name is ['{0}']", name));
  if (name == "format" || name == "format_map")
    raise(fmt::format("the attribute .{0} is not supported; use an f-string, or ['{0}'] for a member", name));
}

[[noreturn]] void refuse_unknown(const std::string& name) {
  const size_t own = name.rfind('.') + 1;
  const std::vector<std::string> known = Builtins::all().function_names(name.substr(0, own));
  raise(fmt::format("{} is not supported{}", name, known.empty() ? "" : "; " + suggest(name.substr(own), known)));
}

[[noreturn]] void raise_missing(const std::string& name, const Row* row) {
  const std::optional<std::string> similar = row == nullptr ? std::nullopt : near_match(name, row->names());
  if (row == nullptr) raise(fmt::format("the name {} is unknown", name));
  raise(fmt::format(
      "the record has no {}; {}", quote(name),
      similar ? fmt::format("did you mean {}?", *similar) : fmt::format("record.get('{}') gives None instead", name)));
}

// Evaluates `parts` into `values`, which belongs to one place in the tree and so is never in use twice.
const Value* evaluate_all(Frame& frame, const std::vector<Code>& parts, std::vector<Value>& values) {
  for (size_t part = 0; part < parts.size(); ++part) values[part] = parts[part](frame);
  return values.data();
}

}  // namespace

const Compiler::Variable* Compiler::variable(const std::string& name) const {
  const auto found =
      std::ranges::find(variables_.rbegin(), variables_.rend(), name, &std::pair<std::string, Variable>::first);
  return found == variables_.rend() ? nullptr : &found->second;
}

// The function or constant that a name such as `json.dumps` stands for. Null if it starts with something else.
const Builtin* Compiler::builtin_named(const Node& node) const {
  const std::optional<std::string> name = dotted_name(node);
  if (!name) return nullptr;
  const std::string root = name->substr(0, name->find('.'));
  const bool is_module = root == "json" || root == "datetime" || root == "fake";
  if (variable(root) != nullptr || hidden_.contains(root) || (!is_module && Builtins::all().function(root) == nullptr))
    return nullptr;
  if (const Builtin* builtin = Builtins::all().function(*name)) return builtin;
  if (node.form == Form::name) raise(fmt::format("{} is a module, and the record has no member of that name", root));
  if (node.children[0].form == Form::attribute) {
    const Builtin* owner = builtin_named(node.children[0]);
    if (owner == nullptr || owner->is_attribute()) return nullptr;
  }
  refuse_unknown(*name);
}

Compiler::Compiled Compiler::name(const Node& node) {
  const std::string& name = node.text;
  if (const Variable* place = variable(name)) return {[place = *place](Frame&) { return *place; }};
  if (name == "self" && scope_.self) return member(*scope_.self);
  if (name == "__stream_name__") return constant(scope_.constants->text(scope_.stream_name));
  if (name == "__original_stream_name__") return constant(scope_.constants->text(scope_.original_stream_name));
  if (name == "config") {
    if (!scope_.mutating)
      return constant(config_.is(Type::absent) ? config_ = scope_.constants->value_of(*scope_.config) : config_);
    return {[config = scope_.config](Frame& frame) {
      return frame.config.is(Type::absent) ? frame.config = frame.runtime.heap->value_of(*config) : frame.config;
    }};
  }
  if (name == "record" || name == "_") {
    return {[name](Frame& frame) {
      if (frame.row == nullptr) raise_missing(name, nullptr);
      return frame.whole_record();
    }};
  }
  const Builtin* function = builtin_named(node);
  return function == nullptr ? member(name) : constant({Type::function, 0, function});
}

Compiler::Compiled Compiler::member(const std::string& name) const {
  return {[name, finder = FieldFinder({name}), mutating = scope_.mutating](Frame& frame) mutable {
    const Cell* cell = frame.row == nullptr ? nullptr : finder.find(*frame.row);
    const Value value = mutating          ? frame.whole_record().dict().find(borrowed(name))
                        : cell == nullptr ? Value()
                                          : frame.runtime.heap->value_of(*cell);
    if (value.is(Type::absent)) raise_missing(name, frame.row);
    return value;
  }};
}

Compiler::Compiled Compiler::attribute(const Node& node) {
  check_attribute(node.text);
  if (const Builtin* builtin = builtin_named(node)) {
    return constant(builtin->is_attribute() ? builtin->run(*scope_.runtime, nullptr)
                                            : Value{Type::function, 0, builtin});
  }
  std::vector<const Builtin*> attributes = Builtins::all().members(node.text);
  std::erase_if(attributes, [](const Builtin* builtin) { return !builtin->is_attribute(); });
  Compiled owner = compile(node.children[0]);
  return folded(owner.constant.has_value(), [owner = std::move(owner.code), attributes,
                                             name = node.text](Frame& frame) {
    const Value object = owner(frame);
    if (const Value value = object.is(Type::dict) ? object.dict().find(borrowed(name)) : Value();
        !value.is(Type::absent))
      return value;
    const auto found = std::ranges::find(attributes, object.type, &Builtin::receiver);
    if (found == attributes.end())
      raise(fmt::format("{} has no {} {}", name_of(object.type), object.is(Type::dict) ? "member" : "attribute", name));
    return (*found)->run(frame.runtime, &object);
  });
}

Compiler::Compiled Compiler::call(const Node& node) {
  const Node& callee = node.children[0];
  if (callee.form == Form::name) {
    const Builtin* function = Builtins::all().function(callee.text);
    if (function == nullptr) refuse_unknown(callee.text);
    return function_call(node, *function);
  }
  if (callee.form != Form::attribute) raise("only a function or a method can be called");
  check_attribute(callee.text);
  const Builtin* function = builtin_named(callee);
  if (function != nullptr && function->is_attribute())
    raise(fmt::format("{} is a value, and cannot be called", function->name));
  return function != nullptr ? function_call(node, *function) : method_call(node);
}

Compiler::Compiled Compiler::function_call(const Node& node, const Builtin& function) {
  const std::span<const Node> arguments = std::span(node.children).subspan(1);
  const CallPlan plan(function, arguments.size(), node.words);
  if (function.name == "datetime.datetime.strptime" && arguments[1].form == Form::literal)
    check_strptime_format(arguments[1].text);
  Operands all = operands(arguments);
  const bool is_pure =
      function.effect == Effect::pure && !has_effect(node, Effect::random) && !has_effect(node, Effect::reads_clock);
  return folded(all.constant && is_pure,
                [plan, parts = std::move(all.codes), values = std::vector<Value>(arguments.size() + max_parameters)](
                    Frame& frame) mutable { return plan.call(frame.runtime, evaluate_all(frame, parts, values)); });
}

Compiler::Compiled Compiler::method_call(const Node& node) {
  const std::string& name = node.children[0].text;
  std::vector<CallPlan> plans;
  std::string misfit;
  for (const Builtin* method : Builtins::all().members(name)) {
    try {
      if (!method->is_attribute()) plans.emplace_back(*method, node.children.size(), node.words);
    } catch (const Exception& why) {
      misfit = why.what();
    }
  }
  if (plans.empty() && !misfit.empty()) raise(misfit);
  if (plans.empty()) {
    const std::optional<std::string> similar = near_match(name, Builtins::all().method_names());
    raise(fmt::format("the method .{}() is not supported{}", name, similar ? "; did you mean " + *similar + "?" : ""));
  }
  const Node* root = &node.children[0];
  while (root->form == Form::attribute || root->form == Form::subscript) root = root->children.data();
  if (plans[0].builtin().effect == Effect::mutates && root->form == Form::name && root->text == "config" &&
      variable("config") == nullptr)
    raise_changed_config();
  Compiled receiver = compile(node.children[0].children[0]);
  Operands all = operands(std::span(node.children).subspan(1));
  all.codes.insert(all.codes.begin(), std::move(receiver.code));
  return folded(all.constant && receiver.constant, [plans, name, parts = std::move(all.codes),
                                                    values = std::vector<Value>(node.children.size() + max_parameters)](
                                                       Frame& frame) mutable {
    const Value* arguments = evaluate_all(frame, parts, values);
    for (const CallPlan& plan : plans) {
      if (plan.builtin().receiver == arguments[0].type) return plan.call(frame.runtime, arguments);
    }
    raise(fmt::format("{} has no method .{}(){}", name_of(arguments[0].type), name,
                      arguments[0].is(Type::none) ? "; guard it, as in x.f() if x else None" : " like this"));
  });
}

}  // namespace distributary::python
