// The functions that need no module: casts, and those on numbers and collections.
#include <algorithm>
#include <cmath>

#include "stages/map/python/builtins.h"
#include "stages/map/python/calendar.h"
#include "stages/map/python/collections.h"
#include "stages/map/python/comparison.h"
#include "stages/map/python/decimals.h"
#include "stages/map/python/format_spec.h"
#include "stages/map/python/numbers.h"
#include "stages/map/python/operators.h"
#include "stages/map/python/spelling.h"

namespace distributary::python {
namespace {

Value int_of(Runtime& runtime, Args args) {
  if (args[0].is(Type::absent)) return integer(0);
  if (!args[0].is_string() && args[1].is(Type::absent)) return to_int(*runtime.heap, args[0]);
  if (!args[0].is_string()) raise_type("a str, as a base is given", args[0]);
  const std::optional<Value> whole =
      parse_int(*runtime.heap, args[0].text(), args[1].is(Type::absent) ? 10 : as_int(args[1]));
  if (!whole) raise("int() cannot read the text as a whole number");
  return *whole;
}

Value float_of(Runtime& /*runtime*/, Args args) {
  if (!args[0].is_string()) return floating(args[0].is(Type::absent) ? 0 : as_double(args[0]));
  const std::optional<double> number = parse_float(args[0].text());
  if (!number) raise("float() cannot read the text as a number");
  return floating(*number);
}

Value str_of(Runtime& runtime, Args args) {
  if (args[0].is(Type::absent)) return borrowed("");
  return args[0].is(Type::text) ? args[0] : runtime.heap->text(str(args[0]));
}

template <Type type>
Value sequence_of(Runtime& runtime, Args args) {
  return runtime.heap->list(args[0].is(Type::absent) ? runtime.heap->values() : copy_of_items(*runtime.heap, args[0]),
                            type);
}

Value dict_of(Runtime& runtime, Args args) {
  const Value dict = runtime.heap->dict();
  for (const Value source : {args[0], args[1]}) {
    if (!source.is(Type::absent)) update(*runtime.heap, dict.dict(), source);
  }
  return dict;
}

Value round(Runtime& runtime, Args args) {
  const Value number = args[0];
  Heap& heap = *runtime.heap;
  if (!args[1].is_given()) {
    return to_int(heap, number.is(Type::floating) ? floating(std::nearbyint(number.floating()))
                                                  : heap.decimal(rescale(as_decimal(number), 0)));
  }
  const int64_t places = std::clamp<int64_t>(as_int(args[1]), -1000, 1000);
  if (number.is(Type::floating)) {
    if (!std::isfinite(number.floating())) return number;
    constexpr std::string_view every_digit = ".1074f";
    if (places >= 0) return floating(parse_float(format(number, '.' + std::to_string(places) + 'f')).value_or(0));
    return floating(nearest_double(
        heap.decimal(rescale(Decimal::parse(format(number, every_digit)).value_or(Decimal()), -places))));
  }
  const Value rounded = heap.decimal(rescale(as_decimal(number), -places));
  return number.is(Type::decimal) ? rounded : to_int(heap, rounded);
}

Value abs(Runtime& runtime, Args args) {
  if (args[0].is(Type::floating)) return floating(std::abs(args[0].floating()));
  const Value positive = apply_sign(*runtime.heap, '+', args[0]);
  return compare(positive, {positive.is(Type::timedelta) ? Type::timedelta : Type::integer}) < 0
             ? apply_sign(*runtime.heap, '-', positive)
             : positive;
}

template <bool greatest>
Value extreme(Runtime& runtime, Args args) {
  const Values& given = args[0].list().items;
  Value best = args[2];
  Value best_key;
  for (const Value item : items_of(*runtime.heap, given.size() == 1 ? given[0] : args[0])) {
    const Value key = args[1].is_given() ? call(runtime, args[1], item) : item;
    if (!best_key.is(Type::absent) && !(greatest ? compare(key, best_key) > 0 : compare(key, best_key) < 0)) continue;
    best = item;
    best_key = key;
  }
  if (best.is(Type::absent)) raise("there is nothing to choose from; pass default=");
  return best;
}

Value sum(Runtime& runtime, Args args) {
  Value total = args[1].is(Type::absent) ? integer(0) : args[1];
  if (total.is_string()) raise("sum() does not join text; use ''.join()");
  for (const Value item : items_of(*runtime.heap, args[0])) total = apply(*runtime.heap, Operator::add, total, item);
  return total;
}

Value sorted(Runtime& runtime, Args args) {
  Values items = copy_of_items(*runtime.heap, args[0]);
  sort(runtime, items, args[1], args[2]);
  return runtime.heap->list(std::move(items));
}

// Type::absent if it cannot be done. Text is the usual input, and fails without the cost of an exception.
Value cast(Runtime& runtime, Value value, const Builtin& type) {
  Heap& heap = *runtime.heap;
  if (value.is(Type::text) && type.result == Type::integer) return parse_int(heap, value.text(), 10).value_or(Value());
  if (value.is(Type::text) && type.result == Type::floating) {
    const std::optional<double> number = parse_float(value.text());
    return number ? floating(*number) : Value();
  }
  if (type.result < Type::date) return call(runtime, {Type::function, 0, &type}, value);
  return value.is(Type::text)        ? fromisoformat(heap, type.result, value.text())
         : value.type == type.result ? value
                                     : Value();
}

Value try_cast(Runtime& runtime, Args args) {
  const Builtin* type = args[1].is(Type::function) ? &args[1].function() : cast_named(as_text(args[1]));
  if (type == nullptr || type != cast_named(type->name))
    raise("try_cast takes int, float, str, bool, datetime.date, datetime.time or datetime.datetime");
  const Value otherwise = args[2].is(Type::absent) ? none : args[2];
  try {
    const Value result = args[0].is(Type::none) ? Value() : cast(runtime, args[0], *type);
    return result.is(Type::absent) ? otherwise : result;
  } catch (const Exception&) {
    return otherwise;
  }
}

double unit_random(Runtime& runtime) { return static_cast<double>(runtime.random().next() >> 11) * 0x1p-53; }

}  // namespace

const Builtin* cast_named(std::string_view name) {
  const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, name) != 0;
  };
  if (is_one_of({"date", "time", "datetime"})) return Builtins::all().function("datetime." + std::string(name));
  return is_one_of({"int", "float", "str", "bool", "datetime.date", "datetime.time", "datetime.datetime"})
             ? Builtins::all().function(name)
             : nullptr;
}

void add_core_functions(Builtins& builtins) {
  builtins.add({
      {"int", "x? base?", Type::integer, int_of},
      {"float", "x?", Type::floating, float_of},
      {"str", "object?", Type::text, str_of},
      {"bool", "x?", Type::boolean, [](Runtime&, Args args) { return boolean(is_true(args[0])); }},
      {"list", "iterable?", Type::list, sequence_of<Type::list>},
      {"tuple", "iterable?", Type::tuple, sequence_of<Type::tuple>},
      {"set", "iterable?", Type::set,
       [](Runtime& runtime, Args args) { return set_of(*runtime.heap, sequence_of<Type::list>(runtime, args)); }},
      {"dict", "iterable? **", Type::dict, dict_of},
      {"len", "obj", Type::integer, [](Runtime&, Args args) { return integer(length_of(args[0])); }},
      {"round", "number ndigits?", Type::absent, round},
      {"abs", "x", Type::absent, abs},
      {"min", "* key? default?", Type::absent, extreme<false>},
      {"max", "* key? default?", Type::absent, extreme<true>},
      {"sum", "iterable start?", Type::absent, sum},
      {"any", "iterable", Type::boolean,
       [](Runtime& runtime, Args args) {
         return boolean(std::ranges::any_of(items_of(*runtime.heap, args[0]), is_true));
       }},
      {"all", "iterable", Type::boolean,
       [](Runtime& runtime, Args args) {
         return boolean(std::ranges::all_of(items_of(*runtime.heap, args[0]), is_true));
       }},
      {"sorted", "iterable key? reverse?", Type::list, sorted},
      {"try_cast", "value type default?", Type::absent, try_cast},
      {"rand", "", Type::floating, [](Runtime& runtime, Args) { return floating(unit_random(runtime)); },
       Effect::random},
      {"randint", "top", Type::integer,
       [](Runtime& runtime, Args args) {
         return to_int(*runtime.heap, floating(unit_random(runtime) * as_double(args[0])));
       },
       Effect::random},
  });
}

}  // namespace distributary::python
