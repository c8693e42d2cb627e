// The table of every function, method and attribute that an expression can use.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "stages/map/python/runtime.h"
#include "stages/map/python/value.h"

namespace distributary::python {

// In the order of the signature, after the receiver if there is one. One that was left out is Type::absent.
using Args = const Value*;
inline constexpr size_t max_parameters = 10;

enum class Effect : uint8_t { pure, mutates, random, reads_clock };

struct Builtin {
  std::string_view name;  // With its module, unless it is a method.
  // Parameter names. `name?` is optional, `*` takes the other positional arguments as a tuple, and `**` the other
  // keywords as a dict. A signature of `.` makes it an attribute, which is not called.
  std::string_view signature;
  Type result;  // Type::absent if it varies.
  Value (*run)(Runtime&, Args);
  Effect effect = Effect::pure;
  Type receiver = Type::absent;

  [[nodiscard]] bool is_attribute() const { return signature == "."; }
};

class Builtins {
 public:
  static const Builtins& all();

  void add(std::initializer_list<Builtin> functions) { add_methods({Type::absent}, functions); }
  void add_methods(std::initializer_list<Type> receivers, std::initializer_list<Builtin> methods);

  // By full name, such as `json.dumps`, or `str.lower` for a method that takes its receiver as an argument. May be
  // null.
  [[nodiscard]] const Builtin* function(std::string_view name) const;
  // Every type's method or attribute of this name.
  [[nodiscard]] std::vector<const Builtin*> members(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> function_names(std::string_view prefix) const;
  [[nodiscard]] std::vector<std::string> method_names() const;

 private:
  std::vector<Builtin> table_;
};

// Which argument of a call goes to which parameter. Raises if they do not fit.
class CallPlan {
 public:
  // `keywords` names the last arguments. For a method, the first argument is its receiver.
  CallPlan(const Builtin& builtin, size_t argument_count, std::span<const std::string> keywords);

  // `arguments` holds the call's own, and then Type::absent up to max_parameters at least.
  Value call(Runtime& runtime, const Value* arguments) const {
    if (builtin_->receiver != Type::absent && !arguments[0].is(builtin_->receiver))
      raise_type(name_of(builtin_->receiver), arguments[0]);
    return in_order_ ? builtin_->run(runtime, arguments) : call_rearranged(runtime, arguments);
  }
  [[nodiscard]] const Builtin& builtin() const { return *builtin_; }

 private:
  static constexpr size_t nowhere = SIZE_MAX;

  Value call_rearranged(Runtime& runtime, const Value* arguments) const;

  const Builtin* builtin_;
  bool in_order_ = false;
  std::vector<size_t> parameters_;  // By argument; `nowhere` for one that `*` or `**` takes.
  std::vector<std::string> keywords_;
  size_t rest_ = nowhere;
  size_t rest_keywords_ = nowhere;
};

// Calls a function that was passed as a value, such as the `key` of sorted().
Value call(Runtime& runtime, Value function, Value argument);
void sort(Runtime& runtime, Values& items, Value key, Value reverse);
// The function for a type that try_cast takes, or null.
[[nodiscard]] const Builtin* cast_named(std::string_view name);

void add_core_functions(Builtins& builtins);
void add_number_methods(Builtins& builtins);
void add_text_methods(Builtins& builtins);
void add_text_case_methods(Builtins& builtins);
void add_collection_methods(Builtins& builtins);
void add_digests(Builtins& builtins);
void add_json_module(Builtins& builtins);
void add_datetime_module(Builtins& builtins);
void add_fake(Builtins& builtins);

}  // namespace distributary::python
