#include "stages/map/python/operators.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "stages/map/python/collections.h"
#include "stages/map/python/decimals.h"
#include "stages/map/python/dict.h"
#include "stages/map/python/percent_format.h"

namespace distributary::python {
namespace {

Value concatenated(Heap& heap, Value left, Value right) {
  if (left.is_string()) {
    const size_t size = left.text().size() + right.text().size();
    char* joined = static_cast<char*>(heap.allocate(size, 1));
    std::ranges::copy(right.text(), std::ranges::copy(left.text(), joined).out);
    return borrowed({joined, size}, left.type);
  }
  Values items(left.list().items, &heap);
  items.insert(items.end(), right.list().items.begin(), right.list().items.end());
  return heap.list(std::move(items), left.type);
}

Value repeated(Heap& heap, Value sequence, int64_t times) {
  const size_t length = sequence.is_string() ? sequence.text().size() : sequence.list().items.size();
  const size_t count = length == 0 ? 0 : static_cast<size_t>(std::max<int64_t>(times, 0));
  heap.check_room(count, length * (sequence.is_string() ? 1 : sizeof(Value)));
  if (sequence.is_string()) {
    std::string text;
    for (size_t copy = 0; copy < count; ++copy) text += sequence.text();
    return heap.text(text, sequence.type);
  }
  Values items = heap.values();
  items.reserve(count * length);
  for (size_t copy = 0; copy < count; ++copy)
    items.insert(items.end(), sequence.list().items.begin(), sequence.list().items.end());
  return heap.list(std::move(items), sequence.type);
}

Value apply_to_sets(Heap& heap, Operator operation, Value left, Value right) {
  const bool takes_common = operation == Operator::bit_and || operation == Operator::bit_or;
  const bool takes_left = operation != Operator::bit_and;
  const bool takes_right = operation == Operator::bit_or || operation == Operator::bit_xor;
  if (!takes_common && !takes_right && operation != Operator::subtract) return {};
  Dict& ours = set_of(heap, left).dict();
  Dict& theirs = set_of(heap, right).dict();
  const Value result = heap.dict(Type::set);
  for (const Dict::Entry& entry : ours.entries()) {
    if (theirs.find(entry.key).is(Type::absent) ? takes_left : takes_common) result.dict().set(entry.key, none);
  }
  for (const Dict::Entry& entry : theirs.entries()) {
    if (takes_right && ours.find(entry.key).is(Type::absent)) result.dict().set(entry.key, none);
  }
  return result;
}

Value apply_to_others(Heap& heap, Operator operation, Value left, Value right) {
  if (operation == Operator::add && left.type == right.type && left.is_sequence())
    return concatenated(heap, left, right);
  if (operation == Operator::multiply && left.is_sequence() && right.is_int())
    return repeated(heap, left, as_int(right));
  if (operation == Operator::multiply && right.is_sequence() && left.is_int())
    return repeated(heap, right, as_int(left));
  if (operation == Operator::modulo && left.is(Type::text)) return percent_format(heap, left.text(), right);
  if (operation == Operator::bit_or && left.is(Type::dict) && right.is(Type::dict)) {
    const Value merged = heap.dict();
    for (const Value source : {left, right}) update(heap, merged.dict(), source);
    return merged;
  }
  if ((left.is(Type::set) && right.is(Type::set)) || left.is(Type::view) || right.is(Type::view))
    return apply_to_sets(heap, operation, left, right);
  return apply_to_times(heap, operation, left, right);
}

}  // namespace

std::string_view symbol_of(Operator operation) {
  constexpr std::array symbols{"+", "-", "*", "/", "//", "%", "**", "<<", ">>", "&", "|", "^"};
  return symbols.at(static_cast<size_t>(operation));
}

Value apply(Heap& heap, Operator operation, Value left, Value right) {
  const Value result = left.is_number() && right.is_number() ? apply_to_numbers(heap, operation, left, right)
                                                             : apply_to_others(heap, operation, left, right);
  if (result.is(Type::absent))
    raise(fmt::format("cannot compute {} {} {}", name_of(left.type), symbol_of(operation), name_of(right.type)));
  return result;
}

Value apply_sign(Heap& heap, char sign, Value operand) {
  if (operand.is_int())
    return apply(heap, sign == '+' ? Operator::add : Operator::subtract, integer(sign == '~' ? -1 : 0), operand);
  if (sign != '~' && operand.is(Type::floating))
    return floating(sign == '-' ? -operand.floating() : operand.floating());
  if (sign != '~' && operand.is(Type::timedelta))
    return apply(heap, Operator::multiply, operand, integer(sign == '-' ? -1 : 1));
  if (sign == '~' || !operand.is(Type::decimal)) raise(fmt::format("cannot compute {}{}", sign, name_of(operand.type)));
  Decimal result = round_to_digits(operand.decimal());
  result.negative = !result.is_zero() && result.negative != (sign == '-');
  return heap.decimal(std::move(result));
}

}  // namespace distributary::python
