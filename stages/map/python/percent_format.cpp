#include "stages/map/python/percent_format.h"

#include <algorithm>
#include <span>

#include "engine/base/time_text.h"
#include "stages/map/python/dict.h"
#include "stages/map/python/format_spec.h"
#include "stages/map/python/numbers.h"
#include "stages/map/python/spelling.h"
#include "stages/map/python/text.h"

namespace distributary::python {
namespace {

class Formatter {
 public:
  Formatter(Heap& heap, std::string_view format, const Value& arguments)
      : heap_(heap),
        rest_(format),
        arguments_(arguments),
        unused_(arguments.is(Type::tuple) ? std::span<const Value>(arguments.list().items) : std::span(&arguments, 1)) {
  }

  std::string run() {
    std::string out;
    for (size_t percent = rest_.find('%'); percent != std::string_view::npos; percent = rest_.find('%')) {
      out += rest_.substr(0, percent);
      rest_.remove_prefix(percent + 1);
      check_size(out += take(rest_, '%') ? "%" : convert_next());
    }
    // Python lets anything that can be subscripted go unused.
    const bool may_go_unused = arguments_.is(Type::dict) || arguments_.is(Type::list) || arguments_.is(Type::bytes);
    if (!unused_.empty() && !may_go_unused) raise("there are more values than the % format has places");
    return out += rest_;
  }

 private:
  Value next_argument() {
    if (unused_.empty()) raise("there are fewer values than the % format has places");
    return std::exchange(unused_, unused_.subspan(1)).front();
  }

  Value named_argument() {
    const size_t close = rest_.find(')');
    if (close == std::string_view::npos) raise("a %( in the format has no )");
    if (!arguments_.is(Type::dict)) raise_type("a dict for %(name)", arguments_);
    const Value value = arguments_.dict().find(borrowed(rest_.substr(0, close)));
    if (value.is(Type::absent)) raise("the dict lacks a key that the % format names");
    rest_.remove_prefix(close + 1);
    unused_ = {};
    return value;
  }

  int64_t count() {
    return take(rest_, '*') ? std::clamp<int64_t>(as_int(next_argument()), -10'000'000, 10'000'000)
                            : take_count(rest_).value_or(0);
  }

  FormatSpec read_spec() {
    const std::string_view flags = rest_.substr(0, rest_.find_first_not_of("-+ #0"));
    rest_.remove_prefix(flags.size());
    FormatSpec spec;
    const int64_t width = count();
    if (take(rest_, '.')) spec.precision = std::max<int64_t>(count(), 0);
    if (!rest_.empty() && is_in("hlL", rest_[0])) rest_.remove_prefix(1);
    if (rest_.empty()) raise("the % format ends too soon");
    spec.type = rest_[0];
    rest_.remove_prefix(1);
    spec.width = std::abs(width);
    spec.zero_padded = is_in(flags, '0') && !is_in(flags, '-') && width >= 0 && !is_in("srac", spec.type);
    spec.align = is_in(flags, '-') || width < 0 ? '<' : spec.zero_padded ? '=' : '>';
    spec.sign = is_in(flags, '+') ? '+' : is_in(flags, ' ') ? ' ' : '\0';
    spec.alternate = is_in(flags, '#');
    return spec;
  }

  std::string convert_next() {
    const Value named = take(rest_, '(') ? named_argument() : Value();
    FormatSpec spec = read_spec();
    const Value value = named.is(Type::absent) ? next_argument() : named;
    if (is_in("sra", spec.type)) {
      std::string text;
      spec.type == 's' ? write_str(value, text) : write_repr(value, text, spec.type == 'a');
      return format_text(text, spec);
    }
    if (is_in("eEfFgG", spec.type)) return format_number(floating(as_double(value)), spec);
    if (!is_in("diuoxXc", spec.type)) raise("the % format has an unknown letter");
    spec.fewest_digits = std::exchange(spec.precision, std::nullopt).value_or(0);
    if (spec.type == 'c' && value.is(Type::text) && length_of(value.text()) == 1)
      return format_text(value.text(), spec);
    if (is_in("oxXc", spec.type) && !value.is_int()) raise_type("an int", value);
    if (is_in("iu", spec.type)) spec.type = 'd';
    return format_number(to_int(heap_, value), spec);
  }

  Heap& heap_;
  std::string_view rest_;
  const Value& arguments_;
  std::span<const Value> unused_;
};

}  // namespace

Value percent_format(Heap& heap, std::string_view format, Value arguments) {
  return heap.text(Formatter(heap, format, arguments).run());
}

}  // namespace distributary::python
