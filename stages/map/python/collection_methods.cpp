// The methods of dict, list, tuple and set.
#include <algorithm>

#include "stages/map/python/builtins.h"
#include "stages/map/python/collections.h"
#include "stages/map/python/comparison.h"
#include "stages/map/python/operators.h"

namespace distributary::python {
namespace {

Value or_else(Value value, Value otherwise) { return value.is(Type::absent) ? otherwise : value; }

Value pair_of(Heap& heap, const Dict::Entry& entry) {
  return heap.list(Values({entry.key, entry.value}, &heap), Type::tuple);
}

template <bool keys, bool values>
Value view(Runtime& runtime, Args args) {
  Values items = runtime.heap->values();
  for (const Dict::Entry& entry : args[0].dict().entries())
    items.push_back(keys && values ? pair_of(*runtime.heap, entry) : keys ? entry.key : entry.value);
  const Value result = runtime.heap->list(std::move(items), Type::view);
  result.list().view_name = keys && values ? "dict_items" : keys ? "dict_keys" : "dict_values";
  return result;
}

Value copy(Runtime& runtime, Args args) {
  Heap& heap = *runtime.heap;
  if (args[0].is(Type::list)) return heap.list(copy_of_items(heap, args[0]));
  return apply(heap, Operator::bit_or, args[0], heap.dict(args[0].type));
}

Value fromkeys(Runtime& runtime, Args args) {
  const Value dict = runtime.heap->dict();
  for (const Value key : items_of(*runtime.heap, args[0])) dict.dict().set(key, or_else(args[1], none));
  return dict;
}

Value pop_key(Runtime& /*runtime*/, Args args) {
  const Value value = or_else(args[0].dict().erase(args[1]), args[2]);
  if (value.is(Type::absent)) raise("the key to remove is not there");
  return value;
}

Value popitem(Runtime& runtime, Args args) {
  if (args[0].dict().empty()) raise("the dict is empty");
  const Dict::Entry last = args[0].dict().entries().back();
  args[0].dict().erase(last.key);
  return pair_of(*runtime.heap, last);
}

Value setdefault(Runtime& /*runtime*/, Args args) {
  const Value value = or_else(args[0].dict().find(args[1]), or_else(args[2], none));
  args[0].dict().set(args[1], value);
  return value;
}

Value index_of(Runtime& /*runtime*/, Args args) {
  const Values& items = args[0].list().items;
  const auto bound = [&](Value given, int64_t otherwise) {
    return given.is_given() ? clamp_bound(given, std::ssize(items), 0, std::ssize(items)) : otherwise;
  };
  for (int64_t at = bound(args[2], 0), end = bound(args[3], std::ssize(items)); at < end; ++at) {
    if (equal(items[static_cast<size_t>(at)], args[1])) return integer(at);
  }
  raise("the list does not hold the value");
}

Value count(Runtime& /*runtime*/, Args args) {
  return integer(std::ranges::count_if(args[0].list().items, [&](Value item) { return equal(item, args[1]); }));
}

Value pop_item(Runtime& /*runtime*/, Args args) {
  Values& items = args[0].list().items;
  const Value index = or_else(args[1], integer(-1));
  const Value item = item_at(args[0], index);
  items.erase(items.begin() + clamp_bound(index, std::ssize(items), 0, std::ssize(items)));
  return item;
}

// Wraps a change that gives None.
template <void (*change)(Runtime&, Args)>
Value changing(Runtime& runtime, Args args) {
  change(runtime, args);
  return none;
}

void update_dict(Runtime& runtime, Args args) {
  if (!args[1].is(Type::absent)) update(*runtime.heap, args[0].dict(), args[1]);
  update(*runtime.heap, args[0].dict(), args[2]);
}

void extend(Runtime& runtime, Args args) {
  for (const Value item : copy_of_items(*runtime.heap, args[1])) args[0].list().items.push_back(item);
}

void insert(Runtime& /*runtime*/, Args args) {
  Values& items = args[0].list().items;
  items.insert(items.begin() + clamp_bound(args[1], std::ssize(items), 0, std::ssize(items)), args[2]);
}

void append(Runtime& /*runtime*/, Args args) { args[0].list().items.push_back(args[1]); }
void remove_item(Runtime& runtime, Args args) {
  args[0].list().items.erase(args[0].list().items.begin() + index_of(runtime, args).integer);
}
void reverse(Runtime& /*runtime*/, Args args) { std::ranges::reverse(args[0].list().items); }
void sort_list(Runtime& runtime, Args args) { sort(runtime, args[0].list().items, args[1], args[2]); }
void clear(Runtime& /*runtime*/, Args args) {
  args[0].has_list() ? args[0].list().items.clear() : args[0].dict().clear();
}
void add(Runtime& /*runtime*/, Args args) { args[0].dict().set(args[1], none); }
void discard(Runtime& /*runtime*/, Args args) { args[0].dict().erase(args[1]); }
void remove_member(Runtime& runtime, Args args) { pop_key(runtime, args); }

void update_set(Runtime& runtime, Args args) {
  for (const Value item : items_of(*runtime.heap, args[1])) args[0].dict().set(item, none);
}

template <Operator operation>
Value combine(Runtime& runtime, Args args) {
  Value result = set_of(*runtime.heap, args[0]);
  for (const Value other : args[1].list().items)
    result = apply(*runtime.heap, operation, result, set_of(*runtime.heap, other));
  return result;
}

// Whether `left operation right` is empty.
template <Operator operation, int left, int right>
Value leaves_nothing(Runtime& runtime, Args args) {
  return boolean(
      !is_true(apply(*runtime.heap, operation, set_of(*runtime.heap, args[left]), set_of(*runtime.heap, args[right]))));
}

}  // namespace

void add_collection_methods(Builtins& builtins) {
  builtins.add({{"dict.fromkeys", "iterable value?", Type::dict, fromkeys}});
  builtins.add_methods(
      {Type::dict},
      {
          {"get", "key default?", Type::absent,
           [](Runtime&, Args args) { return or_else(args[0].dict().find(args[1]), or_else(args[2], none)); }},
          {"keys", "", Type::view, view<true, false>},
          {"values", "", Type::view, view<false, true>},
          {"items", "", Type::view, view<true, true>},
          {"pop", "key default?", Type::absent, pop_key, Effect::mutates},
          {"popitem", "", Type::tuple, popitem, Effect::mutates},
          {"setdefault", "key default?", Type::absent, setdefault, Effect::mutates},
          {"update", "other? **", Type::none, changing<update_dict>, Effect::mutates},
      });
  builtins.add_methods({Type::list, Type::tuple}, {
                                                      {"index", "value start? stop?", Type::integer, index_of},
                                                      {"count", "value", Type::integer, count},
                                                  });
  builtins.add_methods({Type::list}, {
                                         {"append", "object", Type::none, changing<append>, Effect::mutates},
                                         {"extend", "iterable", Type::none, changing<extend>, Effect::mutates},
                                         {"insert", "index object", Type::none, changing<insert>, Effect::mutates},
                                         {"pop", "index?", Type::absent, pop_item, Effect::mutates},
                                         {"remove", "value", Type::none, changing<remove_item>, Effect::mutates},
                                         {"reverse", "", Type::none, changing<reverse>, Effect::mutates},
                                         {"sort", "key? reverse?", Type::none, changing<sort_list>, Effect::mutates},
                                     });
  builtins.add_methods({Type::dict, Type::list, Type::set},
                       {
                           {"copy", "", Type::absent, copy},
                           {"clear", "", Type::none, changing<clear>, Effect::mutates},
                       });
  builtins.add_methods({Type::set},
                       {
                           {"union", "*", Type::set, combine<Operator::bit_or>},
                           {"intersection", "*", Type::set, combine<Operator::bit_and>},
                           {"difference", "*", Type::set, combine<Operator::subtract>},
                           {"symmetric_difference", "*", Type::set, combine<Operator::bit_xor>},
                           {"issubset", "other", Type::boolean, leaves_nothing<Operator::subtract, 0, 1>},
                           {"issuperset", "other", Type::boolean, leaves_nothing<Operator::subtract, 1, 0>},
                           {"add", "element", Type::none, changing<add>, Effect::mutates},
                           {"discard", "element", Type::none, changing<discard>, Effect::mutates},
                           {"remove", "element", Type::none, changing<remove_member>, Effect::mutates},
                           {"update", "iterable", Type::none, changing<update_set>, Effect::mutates},
                       });
  builtins.add_methods({Type::set, Type::view},
                       {{"isdisjoint", "other", Type::boolean, leaves_nothing<Operator::bit_and, 0, 1>}});
}

}  // namespace distributary::python
