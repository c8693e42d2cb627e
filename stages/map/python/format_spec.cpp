#include "stages/map/python/format_spec.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "stages/map/python/calendar.h"
#include "stages/map/python/decimals.h"
#include "stages/map/python/numbers.h"
#include "stages/map/python/spelling.h"
#include "stages/map/python/text.h"

namespace distributary::python {
namespace {

[[noreturn]] void refuse_spec(Type type) {
  raise(fmt::format("the format specification does not suit {}", name_of(type)));
}

FormatSpec parse_spec(std::string_view text) {
  FormatSpec spec;
  const auto take_one_of = [&](std::string_view letters) {
    const char letter = !text.empty() && is_in(letters, text[0]) ? text[0] : '\0';
    if (letter != 0) text.remove_prefix(1);
    return letter;
  };
  if (const std::string_view first = first_letter(text);
      text.size() > first.size() && is_in("<>=^", text[first.size()])) {
    spec.fill = first;
    text.remove_prefix(first.size());
  }
  spec.align = take_one_of("<>=^");
  spec.sign = take_one_of("+- ");
  spec.no_negative_zero = take_one_of("z") != 0;
  spec.alternate = take_one_of("#") != 0;
  spec.zero_padded = spec.fill.empty() && take_one_of("0") != 0;
  spec.width = take_count(text).value_or(0);
  spec.grouping = take_one_of(",_");
  const bool has_point = take_one_of(".") != 0;
  if (has_point) spec.precision = take_count(text);
  spec.type = take_one_of("bcdeEfFgGnosxX%");
  if (!text.empty() || has_point != spec.precision.has_value() || spec.fill == "{" || spec.fill == "}")
    raise("the format specification is malformed");
  return spec;
}

std::string aligned(std::string_view text, const FormatSpec& spec, char align) {
  const int64_t room = std::max<int64_t>(spec.width - length_of(text), 0);
  const int64_t before = align == '<' ? 0 : align == '^' ? room / 2 : room;
  return padded(text, !spec.fill.empty() ? spec.fill : spec.zero_padded ? "0" : " ", before, room - before);
}

// `body` is the number without its sign, and starts with `whole_digits` digits that may be grouped.
std::string assemble(bool negative, std::string_view prefix, std::string_view body, size_t whole_digits,
                     const FormatSpec& spec) {
  const std::string lead = (negative           ? "-"
                            : spec.sign == '+' ? "+"
                            : spec.sign == ' ' ? " "
                                               : "") +
                           std::string(prefix);
  const char align = spec.align != 0 ? spec.align : spec.zero_padded ? '=' : '>';
  std::string digits(body);
  if (spec.grouping != 0 && whole_digits != 0) {
    const bool groups_the_padding = align == '=' && (spec.zero_padded || spec.fill == "0");
    const int64_t wanted =
        groups_the_padding ? spec.width - std::ssize(lead) - std::ssize(body.substr(whole_digits)) : 0;
    std::string reversed;
    for (size_t done = 0; done < whole_digits || std::ssize(reversed) < wanted; ++done) {
      if (done != 0 && done % (is_in("boxX", spec.type) ? 4 : 3) == 0) reversed += spec.grouping;
      reversed += done < whole_digits ? body[whole_digits - 1 - done] : '0';
    }
    digits = std::string(reversed.rbegin(), reversed.rend()).append(body.substr(whole_digits));
  }
  if (align != '=') return aligned(lead + digits, spec, align);
  FormatSpec after_the_sign = spec;
  after_the_sign.width -= std::ssize(lead);
  return lead + aligned(digits, after_the_sign, '>');
}

std::string assemble_fraction(bool negative, std::string body, const FormatSpec& spec) {
  const size_t nonzero = body.find_first_not_of("0.");
  if (spec.no_negative_zero && (nonzero == std::string::npos || is_in("eE%", body[nonzero]))) negative = false;
  if (is_in("EFG", spec.type)) std::ranges::transform(body, body.begin(), to_ascii_upper);
  return assemble(negative, "", body,
                  static_cast<size_t>(std::ranges::find_if_not(body, is_ascii_digit) - body.begin()), spec);
}

std::string format_int(Value number, const FormatSpec& spec) {
  if (spec.precision || spec.no_negative_zero || (spec.grouping == ',' && is_in("bcnoxX", spec.type)))
    refuse_spec(number.type);
  if (spec.type == 'c') {
    if (as_int(number) < 0 || number.integer > 0x10FFFF || spec.sign != 0 || spec.alternate) refuse_spec(number.type);
    return assemble(false, "", to_utf8(std::u32string(1, static_cast<char32_t>(number.integer))), 0, spec);
  }
  const Decimal whole = as_decimal(number);
  const unsigned base = spec.type == 'b' ? 2 : spec.type == 'o' ? 8 : is_in("xX", spec.type) ? 16 : 10;
  std::string digits = base == 10 ? whole.digits : in_base(whole, base);
  digits = padded(digits, "0", spec.fewest_digits - std::ssize(digits), 0);
  if (spec.type == 'X') std::ranges::transform(digits, digits.begin(), to_ascii_upper);
  return assemble(whole.negative, spec.alternate && base != 10 ? std::string{'0', spec.type} : "", digits,
                  digits.size(), spec);
}

// As `g`, except that a whole number keeps `.0`, and so turns to an exponent one digit sooner.
std::string general_text(double size, int64_t precision, bool keeps_point, bool keeps_zeros) {
  Decimal digits = Decimal::parse(fmt::format("{:.{}e}", size, precision - 1)).value_or(Decimal());
  const int64_t magnitude = digits.is_zero() ? 1 : digits.magnitude();
  digits.digits.resize(
      keeps_zeros ? static_cast<size_t>(precision) : std::max<size_t>(digits.digits.find_last_not_of('0') + 1, 1), '0');
  const bool has_exponent = magnitude <= -4 || magnitude > precision - (keeps_point ? 1 : 0);
  std::string text = digits.with_point(has_exponent ? 1 : magnitude);
  if (text.find('.') == std::string::npos) text += keeps_point && !has_exponent ? ".0" : keeps_zeros ? "." : "";
  return has_exponent ? text + fmt::format("e{:+03}", magnitude - 1) : text;
}

std::string format_float(double number, const FormatSpec& spec) {
  const double size = std::abs(number) * (spec.type == '%' ? 100 : 1);
  const int64_t precision = spec.precision.value_or(6);
  std::string body;
  if (!std::isfinite(size) || (spec.type == 0 && !spec.precision)) {
    body = float_text(size);
  } else if (is_in("fF%eE", spec.type)) {
    body = is_in("eE", spec.type) ? fmt::format("{:.{}e}", size, precision) : fmt::format("{:.{}f}", size, precision);
  } else {
    body = general_text(size, std::max<int64_t>(precision, 1), spec.type == 0, spec.alternate);
  }
  if (spec.alternate && std::isfinite(size) && body.find('.') == std::string::npos)
    body.insert(std::min(body.find('e'), body.size()), ".");
  return assemble_fraction(std::signbit(number) && !std::isnan(number), spec.type == '%' ? body + '%' : body, spec);
}

std::string format_decimal(Decimal number, const FormatSpec& spec) {
  if (spec.alternate || spec.grouping == '_') refuse_spec(Type::decimal);
  if (spec.type == '%') number.exponent += 2;
  const bool fixed = is_in("fF%", spec.type);
  const bool scientific = is_in("eE", spec.type);
  if (fixed && (spec.precision || number.exponent > 0)) {
    number = rescale(std::move(number), -spec.precision.value_or(0));
  } else if (spec.precision) {
    const int64_t digits = scientific ? *spec.precision + 1 : std::max<int64_t>(*spec.precision, 1);
    number = round_to_digits(std::move(number), digits);
    if (scientific && !number.is_zero()) number = rescale(number, number.magnitude() - digits);
  }
  const int64_t point = fixed         ? number.magnitude()
                        : !scientific ? number.usual_point()
                                      : 1 - (number.is_zero() ? spec.precision.value_or(0) : 0);
  if (std::abs(point) > 1'000'000) refuse_spec(Type::decimal);
  std::string body = number.with_point(point);
  if (scientific || point != number.magnitude())
    body += fmt::format("{}{:+}", spec.type == 0 ? 'E' : 'e', number.magnitude() - point);
  return assemble_fraction(number.negative, spec.type == '%' ? body + '%' : body, spec);
}

}  // namespace

std::optional<int64_t> take_count(std::string_view& text) {
  std::optional<int64_t> count;
  for (; !text.empty() && is_ascii_digit(text[0]); text.remove_prefix(1)) {
    count = 10 * count.value_or(0) + (text[0] - '0');
    if (*count > 10'000'000) raise("a width or precision is too large");
  }
  return count;
}

std::string format_text(std::string_view text, const FormatSpec& spec) {
  if (spec.precision) text = text.substr(0, offset_of(text, *spec.precision));
  return aligned(text, spec, spec.align == 0 ? '<' : spec.align);
}

std::string format_number(Value number, const FormatSpec& spec) {
  if (spec.type == 's' || (spec.type == 'n' && spec.grouping != 0)) refuse_spec(number.type);
  if (number.is_int() && !is_in("eEfFgG%", spec.type)) return format_int(number, spec);
  if (is_in("bcdoxX", spec.type)) refuse_spec(number.type);
  return number.is(Type::decimal) ? format_decimal(number.decimal(), spec) : format_float(as_double(number), spec);
}

std::string format(Value value, std::string_view spec_text) {
  if (spec_text.empty()) return str(value);
  if (value.is(Type::date) || value.is(Type::time) || value.is(Type::datetime)) return strftime(value, spec_text);
  const FormatSpec spec = parse_spec(spec_text);
  if (value.is_number()) return format_number(value, spec);
  const bool for_numbers =
      spec.sign != 0 || spec.alternate || spec.no_negative_zero || spec.grouping != 0 || spec.align == '=';
  if (!value.is(Type::text) || for_numbers || (spec.type != 0 && spec.type != 's')) refuse_spec(value.type);
  return format_text(value.text(), spec);
}

}  // namespace distributary::python
