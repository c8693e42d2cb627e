#include "stages/map/expression/result_type.h"

#include <algorithm>
#include <array>
#include <span>

#include "engine/schema/schema.h"
#include "stages/map/python/builtins.h"
#include "stages/map/python/calendar.h"

namespace distributary::python {
namespace {

using Form = Node::Form;

ResultType of(std::initializer_list<Type> types) {
  ResultType result;
  for (const Type type : types) result.types.set(static_cast<size_t>(type));
  if (result.may_be(Type::absent)) result.types.set();
  return result;
}

ResultType unknown() { return of({Type::absent}); }

ResultType either(ResultType left, const ResultType& right) {
  const auto is_none = [](const ResultType& result) { return result.types == of({Type::none}).types; };
  if (is_none(left)) left = {left.types, right.schema, right.is_plain_text};
  if (!is_none(right))
    left = {left.types, left.schema == right.schema ? left.schema : nullptr, left.is_plain_text && right.is_plain_text};
  left.types |= right.types;
  return left;
}

Type type_of(Kind kind) {
  constexpr std::array types{Type::none, Type::boolean, Type::integer, Type::decimal,
                             Type::text, Type::list,    Type::dict};
  return types[static_cast<size_t>(kind)];
}

ResultType of_schema(const Json* schema) {
  const Kinds kinds = schema == nullptr ? Kinds::any() : allowed_kinds(*schema);
  if (kinds == Kinds::any() || kinds == Kinds()) return unknown();
  ResultType result{{}, schema};
  for (const Kind kind : all_kinds) result.types.set(static_cast<size_t>(type_of(kind)), kinds.has(kind));
  return result;
}

template <class Visit>
void for_each_type(const ResultType& result, const Visit& visit) {
  for (size_t type = 0; type < result.types.size(); ++type) {
    if (result.types[type]) visit(static_cast<Type>(type));
  }
}

// The operators themselves say what they give, when tried on a sample of each type.
class Samples {
 public:
  Value of(Type type) {
    if (type == Type::floating) return floating(2);
    if (type == Type::decimal || type == Type::big_integer) return heap.decimal({false, "2", 0});
    if (type == Type::text || type == Type::bytes) return borrowed("%s", type);
    if (type == Type::set || type == Type::dict) return heap.dict(type);
    if (type >= Type::list && type <= Type::view) return heap.list(Values({integer(1)}, &heap), type);
    return {type, 1};
  }

  Heap heap;
};

class Prover {
 public:
  Prover(const Json& record, const Json& config, const std::string& self)
      : record_(record), config_(config), self_(self) {}

  ResultType prove(const Node& node) {
    switch (node.form) {
      case Form::literal:
      case Form::collection:
      case Form::comprehension:
        return of({node.type});
      case Form::f_string:
        return of({Type::text});
      case Form::negation:
      case Form::comparison:
        return of({Type::boolean});
      case Form::name:
        return (node.text == "record" || node.text == "_") && !record_.is(Kind::null)
                   ? ResultType{of({Type::dict}).types, &record_}
                   : member(record_, node.text == "self" ? self_ : node.text);
      case Form::attribute:
        return attribute(node);
      case Form::subscript:
        return subscript(node);
      case Form::slice:
        return {prove(node.children[0]).types};
      case Form::call:
        return call(node);
      case Form::sign:
        return arithmetic(Operator::multiply, prove(node.children[0]), of({Type::integer}));
      case Form::arithmetic:
        return binary(node);
      case Form::conditional:
        return either(prove(node.children[1]), prove(node.children[2]));
      case Form::logic:
        return any_of(node.children);
      default:
        return unknown();
    }
  }

 private:
  ResultType any_of(std::span<const Node> nodes) {
    ResultType result = prove(nodes[0]);
    for (const Node& node : nodes.subspan(1)) result = either(result, prove(node));
    return result;
  }

  [[nodiscard]] ResultType member(const Json& object, const std::string& name) const {
    const bool is_stream_name = &object == &record_ && name.ends_with("stream_name__");
    return is_stream_name ? of({Type::text}) : of_schema(object["properties"].find(name));
  }

  ResultType member_of(const Node& owner, const std::string& name) {
    if (owner.form == Form::name && owner.text == "config")
      return config_.find(name) == nullptr ? unknown() : of({type_of(config_[name].kind())});
    const ResultType object = prove(owner);
    return object.schema == nullptr ? unknown() : member(*object.schema, name);
  }

  [[nodiscard]] const Builtin* builtin_named(const Node& node) const {
    const std::optional<std::string> name = dotted_name(node);
    const bool is_hidden =
        name && node.form != Form::name && record_["properties"].find(name->substr(0, name->find('.'))) != nullptr;
    return name && !is_hidden ? Builtins::all().function(*name) : nullptr;
  }

  static ResultType by_receiver(const ResultType& receiver, const std::string& name) {
    ResultType result;
    for (const Builtin* method : Builtins::all().members(name)) {
      if (receiver.may_be(method->receiver)) result.types |= of({method->result}).types;
    }
    return result.types.none() ? unknown() : result;
  }

  ResultType attribute(const Node& node) {
    if (const Builtin* builtin = builtin_named(node)) return of({builtin->result});
    const ResultType owner = prove(node.children[0]);
    if (owner.schema != nullptr && owner.may_be(Type::dict)) return member(*owner.schema, node.text);
    if (node.children[0].form == Form::name && owner.may_be(Type::dict)) return member_of(node.children[0], node.text);
    return owner.may_be(Type::dict) ? unknown() : by_receiver(owner, node.text);
  }

  ResultType subscript(const Node& node) {
    const Node& key = node.children[1];
    if (key.form == Form::literal && key.type == Type::text) return member_of(node.children[0], key.text);
    const Node& owner = node.children[0];
    const ResultType collection = prove(owner);
    const bool is_split = owner.form == Form::call &&
                          (owner.children[0].text.ends_with("split") || owner.children[0].text.ends_with("partition"));
    if (is_split || (collection.types & ~of({Type::text, Type::none}).types).none()) return of({Type::text});
    return collection.schema != nullptr && !collection.may_be(Type::dict) ? of_schema(collection.schema->find("items"))
                                                                          : unknown();
  }

  ResultType call(const Node& node) {
    const Node& callee = node.children[0];
    const std::span<const Node> arguments = std::span(node.children).subspan(1);
    if (const Builtin* function = builtin_named(callee))
      return function->result == Type::absent ? varying(function->name, node) : of({function->result});
    if (callee.form != Form::attribute) return unknown();
    const bool has_literal = !arguments.empty() && arguments[0].form == Form::literal;
    if (callee.text == "get" && has_literal) {
      return either(member_of(callee.children[0], arguments[0].text),
                    arguments.size() > 1 ? prove(arguments[1]) : of({Type::none}));
    }
    const ResultType receiver = prove(callee.children[0]);
    if (callee.text == "isoformat" && receiver.types == of({Type::date}).types)
      return receiver;  // Both are written alike.
    if (callee.text == "strftime" && has_literal) return written_by(arguments[0].text);
    return by_receiver(receiver, callee.text);
  }

  // A sample shows whether a format writes a date, a date and time, or neither.
  ResultType written_by(const std::string& format) {
    const std::string sample = strftime(make_moment(Type::datetime, {2001, 11, 12, 13, 14, 15, 0, &utc}), format);
    try {
      const Value moment = sample.starts_with("2001-") ? fromisoformat(samples_.heap, Type::datetime, sample) : Value();
      if (moment.is_given()) return of({sample.size() == 10 ? Type::date : Type::datetime});
    } catch (const Exception&) {
      return of({Type::text});
    }
    return {of({Type::text}).types, nullptr, true};
  }

  // The functions whose result depends on their arguments.
  ResultType varying(std::string_view function, const Node& node) {
    const std::span<const Node> arguments =
        std::span(node.children)
            .subspan(
                1, node.children.size() - 1 - (function == "try_cast" || function == "round" ? 0 : node.words.size()));
    if (arguments.empty() || function == "json.loads" || function.starts_with("fake.")) return unknown();
    if (function == "round" && arguments.size() == 1) return of({Type::integer});
    if (function == "round" || function == "abs")
      return arithmetic(Operator::multiply, prove(arguments[0]), of({Type::integer}));
    if (function == "try_cast") {
      const Builtin* type =
          arguments.size() < 2 ? nullptr : cast_named(dotted_name(arguments[1]).value_or(arguments[1].text));
      return type == nullptr
                 ? unknown()
                 : either(of({type->result}), arguments.size() > 2 ? prove(arguments[2]) : of({Type::none}));
    }
    if (function != "sum" && arguments.size() > 1) return {any_of(arguments).types};
    const ResultType item = item_of(arguments[0]);
    if (function != "sum") return item;
    return item.types.all() ? of({Type::integer, Type::decimal})
                            : either(of({Type::integer}), arithmetic(Operator::add, item, of({Type::integer})));
  }

  ResultType item_of(const Node& collection) {
    if (collection.form == Form::collection && collection.type != Type::dict && !collection.children.empty())
      return any_of(collection.children);
    if (collection.form == Form::comprehension)
      return Prover(Json(), config_, self_).prove(collection.children[0]);  // Its names are its own.
    const Json* schema = prove(collection).schema;
    return of_schema(schema == nullptr ? nullptr : schema->find("items"));
  }

  ResultType binary(const Node& node) {
    const ResultType result = arithmetic(node.operation, prove(node.children[0]), prove(node.children[1]));
    const bool power_may_be_negative = node.operation == Operator::power && node.children[1].form == Form::sign;
    return power_may_be_negative ? either(result, of({Type::floating})) : result;
  }

  ResultType arithmetic(Operator operation, const ResultType& left, const ResultType& right) {
    if (left.types.all() || right.types.all()) return unknown();
    ResultType result;
    const auto try_pair = [&](Type ours, Type theirs) {
      try {
        result.types |= of({apply(samples_.heap, operation, samples_.of(ours), samples_.of(theirs)).type}).types;
      } catch (const Exception&) {
        return;  // No record can give a result this way.
      }
    };
    for_each_type(left, [&](Type ours) { for_each_type(right, [&](Type theirs) { try_pair(ours, theirs); }); });
    return result.types.none() ? unknown() : result;
  }

  const Json& record_;
  const Json& config_;
  const std::string& self_;
  Samples samples_;
};

}  // namespace

ResultType result_type(const Node& tree, const Json& record_schema, const Json& config, const std::string& self) {
  return Prover(record_schema, config, self).prove(tree);
}

}  // namespace distributary::python
