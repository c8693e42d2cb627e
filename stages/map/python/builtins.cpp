#include "stages/map/python/builtins.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "engine/base/names.h"
#include "stages/map/python/comparison.h"
#include "stages/map/python/dict.h"

namespace distributary::python {
namespace {

std::vector<std::string> parameters_of(const Builtin& builtin) {
  std::vector<std::string> names;
  if (builtin.receiver != Type::absent) names.emplace_back("self");
  for (std::string_view rest = builtin.is_attribute() ? "" : builtin.signature; !rest.empty();) {
    names.emplace_back(rest.substr(0, rest.find(' ')));
    rest.remove_prefix(std::min(names.back().size() + 1, rest.size()));
  }
  return names;
}

}  // namespace

const Builtins& Builtins::all() {
  static const Builtins builtins = [] {
    Builtins table;
    for (const auto add : {add_core_functions, add_number_methods, add_text_methods, add_text_case_methods,
                           add_collection_methods, add_digests, add_json_module, add_datetime_module, add_fake}) {
      add(table);
    }
    return table;
  }();
  return builtins;
}

void Builtins::add_methods(std::initializer_list<Type> receivers, std::initializer_list<Builtin> methods) {
  for (const Type receiver : receivers) {
    for (const Builtin& method : methods) table_.emplace_back(method).receiver = receiver;
  }
}

const Builtin* Builtins::function(std::string_view name) const {
  for (const Builtin& builtin : table_) {
    if (builtin.receiver == Type::absent && builtin.name == name) return &builtin;
  }
  for (const Builtin* method : members(name.substr(name.rfind('.') + 1))) {
    const std::string_view module = method->receiver >= Type::date ? "datetime." : "";
    if (!method->is_attribute() && name == fmt::format("{}{}.{}", module, name_of(method->receiver), method->name))
      return method;
  }
  return nullptr;
}

std::vector<const Builtin*> Builtins::members(std::string_view name) const {
  std::vector<const Builtin*> found;
  for (const Builtin& builtin : table_) {
    if (builtin.receiver != Type::absent && builtin.name == name) found.push_back(&builtin);
  }
  return found;
}

std::vector<std::string> Builtins::function_names(std::string_view prefix) const {
  std::vector<std::string> names;
  for (const Builtin& builtin : table_) {
    const bool is_directly_within =
        builtin.name.starts_with(prefix) && builtin.name.find('.', prefix.size()) == std::string_view::npos;
    if (builtin.receiver == Type::absent && is_directly_within) names.emplace_back(builtin.name.substr(prefix.size()));
  }
  return names;
}

std::vector<std::string> Builtins::method_names() const {
  std::vector<std::string> names;
  for (const Builtin& builtin : table_) {
    if (builtin.receiver != Type::absent && !builtin.is_attribute()) names.emplace_back(builtin.name);
  }
  return names;
}

CallPlan::CallPlan(const Builtin& builtin, size_t argument_count, std::span<const std::string> keywords)
    : builtin_(&builtin), parameters_(argument_count, nowhere), keywords_(keywords.begin(), keywords.end()) {
  std::vector<std::string> names = parameters_of(builtin);
  std::vector<bool> required(names.size());
  for (size_t parameter = 0; parameter < names.size(); ++parameter) {
    std::string& name = names[parameter];
    if (name.starts_with('*')) (name == "*" ? rest_ : rest_keywords_) = parameter;
    required[parameter] = !name.starts_with('*') && !name.ends_with('?');
    if (name.ends_with('?')) name.pop_back();
  }

  in_order_ = keywords.empty() && rest_ == nowhere && rest_keywords_ == nowhere;
  const size_t positional = argument_count - keywords.size();
  const size_t named_places = std::min({rest_, rest_keywords_, names.size()});
  if (positional > named_places && rest_ == nowhere)
    raise(fmt::format("{}() is given too many arguments", builtin.name));
  std::iota(parameters_.begin(), parameters_.begin() + static_cast<ptrdiff_t>(std::min(positional, named_places)),
            size_t{0});
  for (size_t keyword = 0; keyword < keywords.size() && rest_keywords_ == nowhere; ++keyword) {
    const auto parameter = static_cast<size_t>(std::ranges::find(names, keywords[keyword]) - names.begin());
    if (parameter == names.size()) {
      raise(fmt::format("{}() does not support the argument {}{}", builtin.name, keywords[keyword],
                        names.empty() ? "" : "; " + suggest(keywords[keyword], names)));
    }
    if (std::ranges::count(parameters_, parameter) != 0)
      raise(fmt::format("{}() is given {} twice", builtin.name, keywords[keyword]));
    parameters_[positional + keyword] = parameter;
  }
  for (size_t parameter = 0; parameter < names.size(); ++parameter) {
    if (required[parameter] && std::ranges::count(parameters_, parameter) == 0)
      raise(fmt::format("{}() needs the argument {}", builtin.name, names[parameter]));
  }
}

Value CallPlan::call_rearranged(Runtime& runtime, const Value* arguments) const {
  std::array<Value, max_parameters> args;
  if (rest_ != nowhere) args[rest_] = runtime.heap->list(runtime.heap->values(), Type::tuple);
  if (rest_keywords_ != nowhere) args[rest_keywords_] = runtime.heap->dict();
  const size_t positional = parameters_.size() - keywords_.size();
  for (size_t argument = 0; argument < parameters_.size(); ++argument) {
    if (parameters_[argument] != nowhere) {
      args[parameters_[argument]] = arguments[argument];
    } else if (argument < positional) {
      args[rest_].list().items.push_back(arguments[argument]);
    } else {
      args[rest_keywords_].dict().set(runtime.heap->text(keywords_[argument - positional]), arguments[argument]);
    }
  }
  return builtin_->run(runtime, args.data());
}

Value call(Runtime& runtime, Value function, Value argument) {
  if (!function.is(Type::function)) raise_type("a function", function);
  const std::array<Value, max_parameters> arguments{argument};
  return CallPlan(function.function(), 1, {}).call(runtime, arguments.data());
}

void sort(Runtime& runtime, Values& items, Value key, Value reverse) {
  std::vector<Dict::Entry> keyed;
  keyed.reserve(items.size());
  for (const Value item : items) keyed.push_back({key.is_given() ? call(runtime, key, item) : item, item});
  // A merge sort stays within bounds even if NaN makes the order inconsistent.
  std::ranges::stable_sort(
      keyed,
      [descending = is_true(reverse)](Value left, Value right) {
        return (descending ? compare(right, left) : compare(left, right)) < 0;
      },
      &Dict::Entry::key);
  std::ranges::transform(keyed, items.begin(), &Dict::Entry::value);
}

}  // namespace distributary::python
