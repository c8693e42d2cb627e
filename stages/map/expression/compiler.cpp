#include "stages/map/expression/compiler.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "engine/json/strings.h"
#include "stages/map/python/collections.h"
#include "stages/map/python/comparison.h"
#include "stages/map/python/format_spec.h"
#include "stages/map/python/numbers.h"
#include "stages/map/python/spelling.h"

namespace distributary::python {
namespace {

using Form = Node::Form;
using Comparator = bool (*)(Heap&, Value, Value);

Comparator comparator_for(std::string_view symbol) {
  if (symbol == "==") return [](Heap&, Value left, Value right) { return equal(left, right); };
  if (symbol == "!=") return [](Heap&, Value left, Value right) { return !equal(left, right); };
  if (symbol == "<") return [](Heap&, Value left, Value right) { return compare(left, right) < 0; };
  if (symbol == "<=") return [](Heap&, Value left, Value right) { return compare(left, right) <= 0; };
  if (symbol == ">") return [](Heap&, Value left, Value right) { return compare(left, right) > 0; };
  if (symbol == ">=") return [](Heap&, Value left, Value right) { return compare(left, right) >= 0; };
  if (symbol == "is") return [](Heap&, Value left, Value right) { return identical(left, right); };
  if (symbol == "is not") return [](Heap&, Value left, Value right) { return !identical(left, right); };
  if (symbol == "in") return [](Heap& heap, Value left, Value right) { return contains(heap, right, left); };
  return [](Heap& heap, Value left, Value right) { return !contains(heap, right, left); };
}

Value empty_collection(Heap& heap, Type type) {
  return type == Type::set || type == Type::dict ? heap.dict(type) : heap.list(heap.values(), type);
}

bool is_scalar(Value value) { return value.is(Type::none) || value.is_number() || value.is_string(); }

}  // namespace

Code compile(const Node& tree, const Scope& scope, const std::set<std::string>& hidden) {
  return Compiler(scope, hidden).compile(tree).code;
}

Compiler::Operands Compiler::operands(std::span<const Node> nodes) {
  Operands all;
  for (const Node& node : nodes) {
    Compiled one = compile(node);
    all.constant = all.constant && one.constant.has_value();
    all.codes.push_back(std::move(one.code));
  }
  return all;
}

Compiler::Compiled Compiler::constant(Value value) {
  return {[value](Frame&) { return value; }, value};
}

Compiler::Compiled Compiler::folded(bool is_constant, Code code) const {
  if (!is_constant) return {std::move(code)};
  Frame frame{*scope_.runtime, nullptr};
  Heap* const record_heap = std::exchange(frame.runtime.heap, scope_.constants);
  std::optional<Value> value;
  try {
    value = code(frame);
  } catch (const Exception&) {
    value.reset();  // It is only an error for a record that gets this far.
  }
  frame.runtime.heap = record_heap;
  const bool may_be_changed = value && scope_.mutating && (value->has_list() || value->has_dict());
  return value && !may_be_changed ? constant(*value) : Compiled{std::move(code)};
}

Compiler::Compiled Compiler::compile(const Node& node) {
  switch (node.form) {
    case Form::omitted:
      return constant({});
    case Form::literal:
      return literal(node);
    case Form::name:
      return name(node);
    case Form::attribute:
      return attribute(node);
    case Form::call:
      return call(node);
    case Form::subscript:
      return subscript(node);
    case Form::comparison:
      return comparison(node);
    case Form::logic:
      return logic(node);
    case Form::collection:
      return collection(node);
    case Form::comprehension:
      return comprehension(node);
    case Form::f_string:
      return f_string(node);
    default:
      break;
  }
  Operands all = operands(node.children);
  const auto with = [&](auto combine) {
    return folded(all.constant,
                  [parts = std::move(all.codes), combine](Frame& frame) { return combine(frame, parts.data()); });
  };
  switch (node.form) {
    case Form::slice:
      return with([](Frame& frame, const Code* parts) {
        const std::array values{parts[0](frame), parts[1](frame), parts[2](frame), parts[3](frame)};
        return slice_of(*frame.runtime.heap, values[0], values[1], values[2], values[3]);
      });
    case Form::sign:
      return with([sign = node.text[0]](Frame& frame, const Code* parts) {
        return apply_sign(*frame.runtime.heap, sign, parts[0](frame));
      });
    case Form::negation:
      return with([](Frame& frame, const Code* parts) { return boolean(!is_true(parts[0](frame))); });
    case Form::arithmetic:
      return with([operation = node.operation](Frame& frame, const Code* parts) {
        const Value left = parts[0](frame);
        return apply(*frame.runtime.heap, operation, left, parts[1](frame));
      });
    case Form::conditional:
      return with([](Frame& frame, const Code* parts) { return parts[is_true(parts[0](frame)) ? 1 : 2](frame); });
    default:  // Form::formatted
      return with([has_spec = node.children.size() > 1](Frame& frame, const Code* parts) {
        if (!has_spec) return parts[0](frame);
        const std::string_view spec = parts[1](frame).text();
        return frame.runtime.heap->text(format(parts[0](frame), spec));
      });
  }
}

Compiler::Compiled Compiler::literal(const Node& node) const {
  std::optional<Value> value = scope_.constants->text(node.text, node.type);
  if (node.type == Type::none) value = none;
  if (node.type == Type::boolean) value = boolean(node.text == "True");
  if (node.type == Type::integer) value = parse_int(*scope_.constants, node.text, 0);
  if (node.type == Type::floating) {
    const std::optional<double> number = parse_float(node.text);
    value = number ? std::optional(floating(*number)) : std::nullopt;
  }
  if (!value) raise(fmt::format("syntax error: {} is not a number", node.text));
  return constant(*value);
}

Compiler::Compiled Compiler::subscript(const Node& node) {
  Operands all = operands(node.children);
  // A key that comes from the record is not shown.
  const std::string key = node.children[1].form == Form::literal ? quote(node.children[1].text) : "that is asked for";
  return folded(all.constant, [parts = std::move(all.codes), key](Frame& frame) {
    const Value collection = parts[0](frame);
    const Value item = item_at(collection, parts[1](frame));
    if (item.is(Type::absent)) raise(fmt::format("the key {} is not there; .get() gives None instead", key));
    return item;
  });
}

Compiler::Compiled Compiler::comparison(const Node& node) {
  if (node.words.size() == 1 && node.words[0].ends_with("in")) {
    // A long list of ids is searched for every record, so it becomes a set.
    Compiled item = compile(node.children[0]);
    Compiled list = compile(node.children[1]);
    Value set;
    if (list.constant && list.constant->has_list() && std::ranges::all_of(list.constant->list().items, is_scalar))
      set = set_of(*scope_.constants, *list.constant);
    return folded(item.constant && list.constant, [item = std::move(item.code), list = std::move(list.code), set,
                                                   wanted = node.words[0] == "in"](Frame& frame) {
      const Value sought = item(frame);
      return boolean(
          contains(*frame.runtime.heap, set.is(Type::set) && is_scalar(sought) ? set : list(frame), sought) == wanted);
    });
  }
  Operands all = operands(node.children);
  std::vector<Comparator> comparators;
  std::ranges::transform(node.words, std::back_inserter(comparators), comparator_for);
  return folded(all.constant, [parts = std::move(all.codes), comparators](Frame& frame) {
    Value left = parts[0](frame);
    for (size_t link = 0; link < comparators.size(); ++link) {
      const Value right = parts[link + 1](frame);
      if (!comparators[link](*frame.runtime.heap, std::exchange(left, right), right)) return boolean(false);
    }
    return boolean(true);
  });
}

Compiler::Compiled Compiler::logic(const Node& node) {
  Operands all = operands(node.children);
  return folded(all.constant, [parts = std::move(all.codes), decisive = node.text == "or"](Frame& frame) {
    for (size_t part = 0; part + 1 < parts.size(); ++part) {
      if (const Value value = parts[part](frame); is_true(value) == decisive) return value;
    }
    return parts.back()(frame);
  });
}

// Code that adds an item to the collection that it is given.
Compiler::Assign Compiler::filler(const Node& item, bool& is_constant) {
  const bool is_compound = item.form == Form::pair || item.form == Form::unpacking;
  Operands all = operands(is_compound ? std::span(item.children) : std::span(&item, 1));
  is_constant = is_constant && all.constant;
  return [parts = std::move(all.codes), form = item.form](Frame& frame, Value collection) {
    const Value first = parts[0](frame);
    if (form == Form::unpacking && collection.has_dict()) {
      update(*frame.runtime.heap, collection.dict(), first);
    } else if (form == Form::unpacking) {
      for (const Value one : items_of(*frame.runtime.heap, first)) collection.list().items.push_back(one);
    } else if (collection.has_dict()) {
      collection.dict().set(first, form == Form::pair ? parts[1](frame) : none);
    } else {
      collection.list().items.push_back(first);
    }
  };
}

Compiler::Compiled Compiler::collection(const Node& node) {
  bool is_constant = true;
  std::vector<Assign> fillers;
  fillers.reserve(node.children.size());
  for (const Node& item : node.children) fillers.push_back(filler(item, is_constant));
  return folded(is_constant, [fillers = std::move(fillers), type = node.type](Frame& frame) {
    const Value result = empty_collection(*frame.runtime.heap, type);
    for (const Assign& fill : fillers) fill(frame, result);
    return result;
  });
}

Compiler::Compiled Compiler::comprehension(const Node& node) {
  const size_t outer_variables = variables_.size();
  Assign fill = clauses(node, 1);
  variables_.resize(outer_variables);
  return {[fill = std::move(fill), type = node.type](Frame& frame) {
    const Value result = empty_collection(*frame.runtime.heap, type);
    fill(frame, result);
    return result;
  }};
}

// Code that fills a collection by the clauses from this one on.
Compiler::Assign Compiler::clauses(const Node& node, size_t clause) {
  if (bool is_constant = false; clause == node.children.size()) return filler(node.children[0], is_constant);
  const Node& own = node.children[clause];
  Code subject = compile(own.children.back()).code;
  if (own.form == Form::if_clause) {
    return [subject = std::move(subject), inner = clauses(node, clause + 1)](Frame& frame, Value result) {
      if (is_true(subject(frame))) inner(frame, result);
    };
  }
  Assign assign = target(own.children[0]);
  return [subject = std::move(subject), assign = std::move(assign), inner = clauses(node, clause + 1)](Frame& frame,
                                                                                                       Value result) {
    for (const Value item : items_of(*frame.runtime.heap, subject(frame))) {
      if (++frame.steps > Frame::max_steps)
        raise(fmt::format("comprehensions take more than the limit of {} steps for one record", Frame::max_steps));
      assign(frame, item);
      inner(frame, result);
    }
  };
}

Compiler::Assign Compiler::target(const Node& node) {
  if (node.form == Form::name) {
    return [place = variables_.emplace_back(node.text, std::make_shared<Value>()).second](Frame&, Value value) {
      *place = value;
    };
  }
  std::vector<Assign> parts;
  parts.reserve(node.children.size());
  for (const Node& child : node.children) parts.push_back(target(child));
  return [parts = std::move(parts)](Frame& frame, Value value) {
    // Meltano's mapper lets there be more values than names.
    const std::span<const Value> items = items_of(*frame.runtime.heap, value);
    if (items.size() < parts.size()) raise("an item has fewer values than the `for` has names");
    for (size_t part = 0; part < parts.size(); ++part) parts[part](frame, items[part]);
  };
}

Compiler::Compiled Compiler::f_string(const Node& node) {
  Operands all = operands(node.children);
  return folded(all.constant, [parts = std::move(all.codes), text = std::string()](Frame& frame) mutable {
    text.clear();
    for (const Code& part : parts) write_str(part(frame), text);
    return frame.runtime.heap->text(text);
  });
}

}  // namespace distributary::python
