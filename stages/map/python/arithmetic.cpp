// The operators on numbers.
#include <algorithm>
#include <cmath>
#include <utility>

#include "stages/map/python/decimals.h"
#include "stages/map/python/numbers.h"
#include "stages/map/python/operators.h"

namespace distributary::python {
namespace {

Value on_floats(Operator operation, double left, double right) {
  const bool divides =
      operation == Operator::divide || operation == Operator::floor_divide || operation == Operator::modulo;
  if (divides ? right == 0 : operation == Operator::power && left == 0 && right < 0) raise("division by zero");
  switch (operation) {
    case Operator::add:
      return floating(left + right);
    case Operator::subtract:
      return floating(left - right);
    case Operator::multiply:
      return floating(left * right);
    case Operator::divide:
      return floating(left / right);
    case Operator::floor_divide:
    case Operator::modulo: {
      const double remainder = std::fmod(left, right);
      const bool wraps = remainder != 0 && (remainder < 0) != (right < 0);
      if (operation == Operator::modulo) return floating(wraps ? remainder + right : std::copysign(remainder, right));
      const double quotient = std::round((left - remainder) / right - (wraps ? 1 : 0));
      return floating(quotient == 0 ? std::copysign(0.0, left / right) : quotient);
    }
    case Operator::power: {
      const double power = std::pow(left, right);
      if (std::isfinite(left) && std::isfinite(right) && !std::isfinite(power))
        raise("the power is too large, or is not a real number");
      return floating(power);
    }
    default:
      return {};
  }
}

// Type::absent if the result may not fit.
Value on_small_ints(Operator operation, int64_t left, int64_t right) {
  constexpr int64_t exact_in_double = int64_t{1} << 53;
  const auto is_modest = [](int64_t value) { return value > -exact_in_double && value < exact_in_double; };
  int64_t result = 0;
  switch (operation) {
    case Operator::add:
      return __builtin_add_overflow(left, right, &result) ? Value() : integer(result);
    case Operator::subtract:
      return __builtin_sub_overflow(left, right, &result) ? Value() : integer(result);
    case Operator::multiply:
      return __builtin_mul_overflow(left, right, &result) ? Value() : integer(result);
    case Operator::divide:
      return is_modest(left) && is_modest(right)
                 ? on_floats(operation, static_cast<double>(left), static_cast<double>(right))
                 : Value();
    case Operator::floor_divide:
    case Operator::modulo: {
      if (right == 0 || right == -1) return {};
      const bool wraps = left % right != 0 && (left < 0) != (right < 0);
      return integer(operation == Operator::modulo ? left % right + (wraps ? right : 0)
                                                   : left / right - (wraps ? 1 : 0));
    }
    case Operator::shift_left:
      return right < 0 || right > 62 ? Value() : on_small_ints(Operator::multiply, left, int64_t{1} << right);
    case Operator::shift_right:
      return right < 0 ? Value() : integer(left >> std::min<int64_t>(right, 63));
    case Operator::bit_and:
      return integer(left & right);
    case Operator::bit_or:
      return integer(left | right);
    case Operator::bit_xor:
      return integer(left ^ right);
    default:
      return {};
  }
}

std::pair<Decimal, Decimal> floor_division(const Decimal& dividend, const Decimal& divisor) {
  auto [quotient, remainder] = exact_division(dividend, divisor);
  if (remainder.is_zero() || dividend.negative == divisor.negative) return {quotient, remainder};
  return {exact_sum(quotient, {true, "1", 0}), exact_sum(remainder, divisor)};
}

Value on_long_ints(Heap& heap, Operator operation, Value left, Value right) {
  const Decimal ours = as_decimal(left);
  const Decimal theirs = as_decimal(right);
  const auto power_of_two = [&] {
    if (theirs.negative) raise("a shift cannot be negative");
    return exact_power({false, "2", 0}, static_cast<uint64_t>(as_int(right)));
  };
  switch (operation) {
    case Operator::add:
      return heap.whole_number(exact_sum(ours, theirs));
    case Operator::subtract:
      return heap.whole_number(exact_sum(ours, negated(theirs)));
    case Operator::multiply:
      return heap.whole_number(exact_product(ours, theirs));
    case Operator::divide: {
      constexpr int64_t digits_to_round_right = 80;
      const double quotient = nearest_double(heap.decimal(rounded_quotient(ours, theirs, digits_to_round_right)));
      if (std::isinf(quotient)) raise("the quotient is too large for a float");
      return floating(quotient);
    }
    case Operator::floor_divide:
      return heap.whole_number(floor_division(ours, theirs).first);
    case Operator::modulo:
      return heap.whole_number(floor_division(ours, theirs).second);
    case Operator::power:
      if (theirs.negative) return on_floats(operation, as_double(left), as_double(right));
      return heap.whole_number(exact_power(ours, static_cast<uint64_t>(as_int(right))));
    case Operator::shift_left:
      return heap.whole_number(exact_product(ours, power_of_two()));
    case Operator::shift_right:
      return heap.whole_number(floor_division(ours, power_of_two()).first);
    default:
      return heap.whole_number(bitwise(symbol_of(operation)[0], ours, theirs));
  }
}

Decimal decimal_power(Heap& heap, const Decimal& base, const Decimal& power) {
  const Decimal whole = rescale(power, 0);
  if (compare(whole, power) != 0) raise("a fractional power of a Decimal is not supported; use float(x) ** y");
  const int64_t count = as_int(heap.whole_number({false, whole.digits, 0}));
  if (base.is_zero() && (count == 0 || whole.negative)) raise("division by zero");
  if (base.is_zero()) return {base.negative && count % 2 == 1, "0", 0};
  const Decimal product = exact_power(base, static_cast<uint64_t>(count));
  return whole.negative ? rounded_quotient({false, "1", 0}, product) : round_to_digits(product);
}

Value on_decimals(Heap& heap, Operator operation, const Decimal& left, const Decimal& right) {
  switch (operation) {
    case Operator::add:
      return heap.decimal(rounded_sum(left, right));
    case Operator::subtract:
      return heap.decimal(rounded_sum(left, negated(right)));
    case Operator::multiply:
      return heap.decimal(round_to_digits(exact_product(left, right)));
    case Operator::divide:
      return heap.decimal(rounded_quotient(left, right));
    case Operator::floor_divide:
    case Operator::modulo: {
      auto [quotient, remainder] = exact_division(left, right);
      if (quotient.magnitude() > decimal_precision)
        raise("the whole part of a Decimal quotient has more than 28 digits");
      return heap.decimal(operation == Operator::modulo ? round_to_digits(std::move(remainder)) : std::move(quotient));
    }
    case Operator::power:
      return heap.decimal(decimal_power(heap, left, right));
    default:
      return {};
  }
}

}  // namespace

Value apply_to_numbers(Heap& heap, Operator operation, Value left, Value right) {
  if (left.is_small_int() && right.is_small_int()) {
    const Value result = on_small_ints(operation, left.integer, right.integer);
    const bool is_logic = operation >= Operator::bit_and && left.is(Type::boolean) && right.is(Type::boolean);
    if (!result.is(Type::absent)) return is_logic ? boolean(result.integer != 0) : result;
  }
  if (left.is_int() && right.is_int()) return on_long_ints(heap, operation, left, right);
  if (left.is(Type::decimal) && right.is(Type::decimal))
    return on_decimals(heap, operation, left.decimal(), right.decimal());
  if (left.is(Type::decimal) || right.is(Type::decimal))
    return on_decimals(heap, operation, as_decimal(left), as_decimal(right));
  return on_floats(operation, as_double(left), as_double(right));
}

}  // namespace distributary::python
