#include <algorithm>
#include <array>
#include <cmath>

#include "stages/map/python/builtins.h"
#include "stages/map/python/decimals.h"
#include "stages/map/python/numbers.h"

namespace distributary::python {
namespace {

Rounding rounding_named(Value name) {
  constexpr std::array<std::string_view, 7> names{"ROUND_HALF_EVEN", "ROUND_HALF_UP", "ROUND_HALF_DOWN", "ROUND_UP",
                                                  "ROUND_DOWN",      "ROUND_CEILING", "ROUND_FLOOR"};
  const auto* found = name.is_given() ? std::ranges::find(names, as_text(name)) : names.begin();
  if (found == names.end()) raise("the rounding must be a name such as 'ROUND_HALF_UP'");
  return static_cast<Rounding>(found - names.begin());
}

Value quantize(Runtime& runtime, Args args) {
  Decimal result = rescale(args[0].decimal(), as_decimal(args[1]).exponent, rounding_named(args[2]));
  if (std::ssize(result.digits) > decimal_precision) raise("the quantized Decimal would have more than 28 digits");
  return runtime.heap->decimal(std::move(result));
}

Value to_integral(Runtime& runtime, Args args) {
  return args[0].decimal().exponent >= 0
             ? args[0]
             : runtime.heap->decimal(rescale(args[0].decimal(), 0, rounding_named(args[1])));
}

Value normalize(Runtime& runtime, Args args) {
  const Decimal number = round_to_digits(args[0].decimal());
  const int64_t exponent =
      number.is_zero() ? 0 : number.magnitude() - static_cast<int64_t>(number.digits.find_last_not_of('0') + 1);
  return runtime.heap->decimal(rescale(number, exponent));
}

Value scaleb(Runtime& runtime, Args args) {
  Decimal number = args[0].decimal();
  number.exponent += std::clamp<int64_t>(as_int(args[1]), -10'000'000, 10'000'000);
  return runtime.heap->decimal(round_to_digits(std::move(number)));
}

Value copy_abs(Runtime& runtime, Args args) {
  return runtime.heap->decimal({false, args[0].decimal().digits, args[0].decimal().exponent});
}

Value bit_length(Runtime& /*runtime*/, Args args) {
  const Decimal whole = as_decimal(args[0]);
  return integer(whole.is_zero() ? 0 : std::ssize(in_base(whole, 2)));
}

template <bool answer>
Value always(Runtime& /*runtime*/, Args /*args*/) {
  return boolean(answer);
}

}  // namespace

void add_number_methods(Builtins& builtins) {
  builtins.add_methods(
      {Type::integer, Type::big_integer, Type::boolean},
      {
          {"bit_length", "", Type::integer, bit_length},
          {"bit_count", "", Type::integer,
           [](Runtime&, Args args) { return integer(std::ranges::count(in_base(as_decimal(args[0]), 2), '1')); }},
          {"is_integer", "", Type::boolean, always<true>},
      });
  builtins.add_methods({Type::integer, Type::big_integer, Type::floating, Type::decimal},
                       {
                           {"real", ".", Type::absent, [](Runtime&, Args args) { return args[0]; }},
                       });
  builtins.add_methods({Type::floating},
                       {
                           {"is_integer", "", Type::boolean,
                            [](Runtime&, Args args) { return boolean(std::fmod(args[0].floating(), 1) == 0); }},
                       });
  // A Decimal always comes from a JSON number, and so is finite.
  builtins.add_methods(
      {Type::decimal},
      {
          {"quantize", "exp rounding?", Type::decimal, quantize},
          {"to_integral", "rounding?", Type::decimal, to_integral},
          {"to_integral_value", "rounding?", Type::decimal, to_integral},
          {"normalize", "", Type::decimal, normalize},
          {"scaleb", "other", Type::decimal, scaleb},
          {"copy_abs", "", Type::decimal, copy_abs},
          {"copy_negate", "", Type::decimal,
           [](Runtime& runtime, Args args) { return runtime.heap->decimal(negated(args[0].decimal())); }},
          {"adjusted", "", Type::integer,
           [](Runtime&, Args args) { return integer(args[0].decimal().magnitude() - 1); }},
          {"is_zero", "", Type::boolean, [](Runtime&, Args args) { return boolean(args[0].decimal().is_zero()); }},
          {"is_signed", "", Type::boolean, [](Runtime&, Args args) { return boolean(args[0].decimal().negative); }},
          {"is_finite", "", Type::boolean, always<true>},
          {"is_infinite", "", Type::boolean, always<false>},
          {"is_nan", "", Type::boolean, always<false>},
      });
}

}  // namespace distributary::python
