// The methods of str that search, cut, join and pad, and those between str and bytes.
#include <algorithm>

#include "stages/map/python/builtins.h"
#include "stages/map/python/collections.h"
#include "stages/map/python/comparison.h"
#include "stages/map/python/spelling.h"
#include "stages/map/python/text.h"

namespace distributary::python {
namespace {

constexpr size_t npos = std::string_view::npos;

template <bool left, bool right>
Value strip(Runtime& /*runtime*/, Args args) {
  std::string_view text = args[0].text();
  if (!args[1].is_given()) return borrowed(strip_spaces(text, left, right));
  const std::string_view unwanted = as_text(args[1]);
  while (left && !text.empty() && unwanted.find(first_letter(text)) != npos)
    text.remove_prefix(first_letter(text).size());
  while (right && !text.empty() && unwanted.find(last_letter(text)) != npos)
    text.remove_suffix(last_letter(text).size());
  return borrowed(text);
}

std::string_view separator_of(Value value) {
  if (as_text(value).empty()) raise("the separator is empty");
  return value.text();
}

// The first or last whitespace character, or nothing.
std::string_view find_space(std::string_view text, bool from_right) {
  while (!text.empty()) {
    const std::string_view letter = from_right ? last_letter(text) : first_letter(text);
    if (std::string_view copy = letter; is_space(take_letter(copy))) return letter;
    from_right ? text.remove_suffix(letter.size()) : text.remove_prefix(letter.size());
  }
  return {};
}

std::string_view find_part(std::string_view text, std::string_view part, bool from_right) {
  const size_t at = from_right ? text.rfind(part) : text.find(part);
  return at == npos ? std::string_view() : text.substr(at, part.size());
}

template <bool from_right>
Value split(Runtime& runtime, Args args) {
  const bool by_spaces = !args[1].is_given();
  const std::string_view separator = by_spaces ? "" : separator_of(args[1]);
  std::string_view rest = args[0].text();
  Values pieces = runtime.heap->values();
  pieces.reserve(4);
  for (int64_t cuts = as_int_or(args[2], -1);; --cuts) {
    if (by_spaces) rest = strip_spaces(rest, !from_right, from_right);
    const std::string_view gap = cuts == 0   ? ""
                                 : by_spaces ? find_space(rest, from_right)
                                             : find_part(rest, separator, from_right);
    if (gap.empty()) break;
    const std::string_view before(rest.begin(), gap.begin());
    const std::string_view after(gap.end(), rest.end());
    pieces.push_back(borrowed(from_right ? after : before));
    rest = from_right ? before : after;
  }
  if (!by_spaces || !rest.empty()) pieces.push_back(borrowed(rest));
  if (from_right) std::ranges::reverse(pieces);
  return runtime.heap->list(std::move(pieces));
}

Value splitlines(Runtime& runtime, Args args) {
  constexpr std::u32string_view breaks = U"\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029";
  Values lines = runtime.heap->values();
  std::string_view rest = args[0].text();
  for (const char* start = rest.data(); !rest.empty();) {
    const char* end = rest.data();
    const bool is_pair = rest.starts_with("\r\n");
    const bool is_break = breaks.find(take_letter(rest)) != npos;
    if (is_pair) rest.remove_prefix(1);
    if (!is_break && !rest.empty()) continue;
    lines.push_back(borrowed({start, is_break && !is_true(args[1]) ? end : rest.data()}));
    start = rest.data();
  }
  return runtime.heap->list(std::move(lines));
}

template <bool from_right>
Value partition(Runtime& runtime, Args args) {
  const std::string_view text = args[0].text();
  std::string_view gap = find_part(text, separator_of(args[1]), from_right);
  if (gap.empty()) gap = text.substr(from_right ? 0 : text.size(), 0);
  return runtime.heap->list(
      Values({borrowed({text.begin(), gap.begin()}), borrowed(gap), borrowed({gap.end(), text.end()})}, runtime.heap),
      Type::tuple);
}

Value join(Runtime& runtime, Args args) {
  std::string text;
  std::string_view separator;
  for (const Value item : items_of(*runtime.heap, args[1]))
    check_size(text.append(std::exchange(separator, args[0].text())).append(as_text(item)));
  return runtime.heap->text(text);
}

Value replace_text(Runtime& runtime, Args args) {
  const std::string_view old = as_text(args[1]);
  const std::string_view fresh = as_text(args[2]);
  std::string_view rest = args[0].text();
  std::string text;
  for (int64_t left = as_int_or(args[3], -1); left != 0; --left) {
    const size_t at = rest.find(old);
    if (at == npos) break;
    check_size(text.append(rest.substr(0, at)).append(fresh));
    rest.remove_prefix(at + old.size());
    if (!old.empty()) continue;
    if (rest.empty()) break;
    text += first_letter(rest);
    rest.remove_prefix(first_letter(rest).size());
  }
  return runtime.heap->text(text += rest);
}

// text[start:end], or nothing if that starts past its own end.
std::optional<std::string_view> window_of(Args args) {
  const std::string_view text = args[0].text();
  if (!args[2].is_given() && !args[3].is_given()) return text;
  const int64_t length = length_of(text);
  const int64_t start = args[2].is_given() ? clamp_bound(args[2], length, 0, length + 1) : 0;
  const int64_t end = args[3].is_given() ? clamp_bound(args[3], length, 0, length) : length;
  if (start > end) return std::nullopt;
  return text.substr(0, offset_of(text, end)).substr(offset_of(text, start));
}

template <bool at_end>
Value has_affix(Runtime& /*runtime*/, Args args) {
  const std::optional<std::string_view> window = window_of(args);
  const auto fits = [&](Value affix) {
    const std::string_view text = as_text(affix);
    return window && (at_end ? window->ends_with(text) : window->starts_with(text));
  };
  return boolean(args[1].is(Type::tuple) ? std::ranges::any_of(args[1].list().items, fits) : fits(args[1]));
}

template <bool from_right, bool must_exist>
Value find(Runtime& /*runtime*/, Args args) {
  const std::string_view part = as_text(args[1]);
  const std::optional<std::string_view> window = window_of(args);
  const size_t at = !window ? npos : from_right ? window->rfind(part) : window->find(part);
  if (window && at != npos) return integer(length_of(std::string_view(args[0].text().data(), window->data() + at)));
  if (must_exist) raise("the text does not hold what index() looks for");
  return integer(-1);
}

Value count_in_text(Runtime& /*runtime*/, Args args) {
  const std::string_view part = as_text(args[1]);
  const std::optional<std::string_view> window = window_of(args);
  if (!window || part.empty()) return integer(window ? length_of(*window) + 1 : 0);
  int64_t found = 0;
  for (size_t at = window->find(part); at != npos; at = window->find(part, at + part.size())) ++found;
  return integer(found);
}

template <char align>
Value justify(Runtime& runtime, Args args) {
  const std::string_view fill = args[2].is(Type::absent) ? " " : as_text(args[2]);
  if (length_of(fill) != 1) raise("the fill must be one character");
  const int64_t width = std::max<int64_t>(as_int(args[1]), 0);
  const int64_t room = std::max<int64_t>(width - length_of(args[0]), 0);
  const int64_t before = align == '<' ? 0 : align == '>' ? room : room / 2 + (room & width & 1);
  return runtime.heap->text(padded(args[0].text(), fill, before, room - before));
}

Value zfill(Runtime& runtime, Args args) {
  const std::string_view text = args[0].text();
  const size_t sign = text.starts_with('+') || text.starts_with('-') ? 1 : 0;
  return runtime.heap->text(std::string(text.substr(0, sign)) +
                            padded(text.substr(sign), "0", std::max<int64_t>(as_int(args[1]), 0) - length_of(text), 0));
}

template <bool at_end>
Value remove_affix(Runtime& /*runtime*/, Args args) {
  std::string_view text = args[0].text();
  const std::string_view affix = as_text(args[1]);
  if (at_end && text.ends_with(affix)) text.remove_suffix(affix.size());
  if (!at_end && text.starts_with(affix)) text.remove_prefix(affix.size());
  return borrowed(text);
}

Value expandtabs(Runtime& runtime, Args args) {
  const int64_t stop = as_int_or(args[1], 8);
  std::string text;
  int64_t column = 0;
  for (const char byte : args[0].text()) {
    const int64_t width = byte != '\t' ? (is_continuation(byte) ? 0 : 1) : stop > 0 ? stop - column % stop : 0;
    check_size(text += byte == '\t' ? padded("", " ", width, 0) : std::string(1, byte));
    column = byte == '\n' || byte == '\r' ? 0 : column + width;
  }
  return runtime.heap->text(text);
}

Value code_of(Value letter) {
  if (length_of(as_text(letter)) != 1) raise("a key of maketrans() must be one character");
  std::string_view text = letter.text();
  return integer(take_letter(text));
}

Value maketrans(Runtime& runtime, Args args) {
  Heap& heap = *runtime.heap;
  const Value table = heap.dict();
  if (args[1].is(Type::absent)) {
    if (!args[0].is(Type::dict)) raise_type("a dict", args[0]);
    for (const Dict::Entry& entry : args[0].dict().entries())
      table.dict().set(entry.key.is_int() ? entry.key : code_of(entry.key), entry.value);
    return table;
  }
  if (length_of(as_text(args[0])) != length_of(as_text(args[1])))
    raise("the two texts of maketrans() must have one length");
  const std::span<const Value> from = items_of(heap, args[0]);
  const std::span<const Value> to = items_of(heap, args[1]);
  for (size_t at = 0; at < from.size(); ++at) table.dict().set(code_of(from[at]), code_of(to[at]));
  for (const Value dropped : items_of(heap, args[2].is(Type::absent) ? borrowed("") : args[2]))
    table.dict().set(code_of(dropped), none);
  return table;
}

Value translate(Runtime& runtime, Args args) {
  if (!args[1].is(Type::dict)) raise_type("a dict", args[1]);
  std::string text;
  for (const Value letter : items_of(*runtime.heap, args[0])) {
    const Value replacement = args[1].dict().find(code_of(letter));
    if (replacement.is_small_int() && replacement.integer >= 0 && replacement.integer <= 0x10FFFF) {
      append_code_point(text, static_cast<char32_t>(replacement.integer));
    } else if (!replacement.is(Type::none)) {
      check_size(text += replacement.is(Type::absent) ? letter.text() : as_text(replacement));
    }
  }
  return runtime.heap->text(text);
}

// The highest code point that the encoding has. Each of these maps its code points to bytes in the obvious way.
char32_t highest_in(Value encoding) {
  std::string name = encoding.is(Type::absent) ? "utf8" : to_lower(as_text(encoding));
  std::erase_if(name, [](char byte) { return byte == '-' || byte == '_'; });
  if (name == "utf8") return 0x10FFFF;
  if (name == "ascii" || name == "usascii") return 0x7F;
  if (name != "latin1" && name != "iso88591") raise("only the encodings utf-8, ascii and latin-1 are supported");
  return 0xFF;
}

std::string_view stand_in(Value errors, std::string_view replacement) {
  const std::string_view policy = errors.is(Type::absent) ? "strict" : as_text(errors);
  if (policy != "ignore" && policy != "replace")
    raise("a character is not in the encoding; errors may be 'ignore' or 'replace'");
  return policy == "ignore" ? "" : replacement;
}

bool is_surrogate(char32_t letter) { return letter >= 0xD800 && letter <= 0xDFFF; }

Value encode(Runtime& runtime, Args args) {
  const char32_t highest = highest_in(args[1]);
  if (is_ascii(args[0].text())) return borrowed(args[0].text(), Type::bytes);
  std::string bytes;
  for (const char32_t letter : to_code_points(args[0].text())) {
    if (letter > highest || is_surrogate(letter)) {
      bytes += stand_in(args[2], "?");
    } else {
      highest > 0xFF ? append_code_point(bytes, letter) : bytes.push_back(static_cast<char>(letter));
    }
  }
  return runtime.heap->text(bytes, Type::bytes);
}

Value decode(Runtime& runtime, Args args) {
  const char32_t highest = highest_in(args[1]);
  std::string text;
  for (std::string_view rest = args[0].text(); !rest.empty();) {
    const bool is_real_replacement = rest.starts_with("\uFFFD");
    const char32_t letter =
        highest > 0xFF ? take_letter(rest) : static_cast<unsigned char>(std::exchange(rest, rest.substr(1))[0]);
    if (letter > highest || is_surrogate(letter) || (letter == 0xFFFD && !is_real_replacement)) {
      text += stand_in(args[2], "\uFFFD");
    } else {
      append_code_point(text, letter);
    }
  }
  return runtime.heap->text(text);
}

}  // namespace

void add_text_methods(Builtins& builtins) {
  builtins.add({{"str.maketrans", "x y? z?", Type::dict, maketrans}});
  builtins.add_methods({Type::text}, {
                                         {"strip", "chars?", Type::text, strip<true, true>},
                                         {"lstrip", "chars?", Type::text, strip<true, false>},
                                         {"rstrip", "chars?", Type::text, strip<false, true>},
                                         {"split", "sep? maxsplit?", Type::list, split<false>},
                                         {"rsplit", "sep? maxsplit?", Type::list, split<true>},
                                         {"splitlines", "keepends?", Type::list, splitlines},
                                         {"partition", "sep", Type::tuple, partition<false>},
                                         {"rpartition", "sep", Type::tuple, partition<true>},
                                         {"join", "iterable", Type::text, join},
                                         {"replace", "old new count?", Type::text, replace_text},
                                         {"startswith", "prefix start? end?", Type::boolean, has_affix<false>},
                                         {"endswith", "suffix start? end?", Type::boolean, has_affix<true>},
                                         {"find", "sub start? end?", Type::integer, find<false, false>},
                                         {"rfind", "sub start? end?", Type::integer, find<true, false>},
                                         {"index", "sub start? end?", Type::integer, find<false, true>},
                                         {"rindex", "sub start? end?", Type::integer, find<true, true>},
                                         {"count", "sub start? end?", Type::integer, count_in_text},
                                         {"ljust", "width fillchar?", Type::text, justify<'<'>},
                                         {"rjust", "width fillchar?", Type::text, justify<'>'>},
                                         {"center", "width fillchar?", Type::text, justify<'^'>},
                                         {"zfill", "width", Type::text, zfill},
                                         {"removeprefix", "prefix", Type::text, remove_affix<false>},
                                         {"removesuffix", "suffix", Type::text, remove_affix<true>},
                                         {"expandtabs", "tabsize?", Type::text, expandtabs},
                                         {"maketrans", "x y? z?", Type::dict,
                                          [](Runtime& runtime, Args args) { return maketrans(runtime, args + 1); }},
                                         {"translate", "table", Type::text, translate},
                                         {"encode", "encoding? errors?", Type::bytes, encode},
                                     });
  builtins.add_methods({Type::bytes},
                       {
                           {"decode", "encoding? errors?", Type::text, decode},
                           {"hex", "", Type::text,
                            [](Runtime& runtime, Args args) { return runtime.heap->text(to_hex(args[0].text())); }},
                       });
}

}  // namespace distributary::python
