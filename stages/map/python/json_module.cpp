#include "stages/map/python/json_module.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/json/scanner.h"
#include "engine/json/strings.h"
#include "stages/map/python/builtins.h"
#include "stages/map/python/calendar.h"
#include "stages/map/python/collections.h"
#include "stages/map/python/comparison.h"
#include "stages/map/python/numbers.h"
#include "stages/map/python/spelling.h"
#include "stages/map/python/text.h"

namespace distributary::python {

class JsonLoader {
 public:
  explicit JsonLoader(FieldTable& fields) : scanner_(fields), root_(fields.add_root()) {}

  Value load(Heap& heap, std::string_view text) {
    if (!scanner_.document(text, line_, root_, row_)) raise("json.loads cannot read the text as JSON");
    return value_of(heap, row_.root());
  }

 private:
  // The next load() reuses the text, so nothing is borrowed. Python reads a fraction as a float here.
  static Value value_of(Heap& heap, const Cell& cell) {
    if (cell.kind == Kind::number) return floating(parse_float(cell.json()).value_or(0));
    if (cell.kind == Kind::string) return heap.text(heap.value_of(cell).text());
    if (!is_container(cell.kind)) return heap.value_of(cell);
    const Value result = cell.kind == Kind::array ? heap.list(heap.values()) : heap.dict();
    for (const Cell& child : Children(cell)) {
      const Value item = value_of(heap, child);
      cell.kind == Kind::array ? result.list().items.push_back(item)
                               : result.dict().set(borrowed(child.field->name), item);
    }
    return result;
  }

  Scanner scanner_;
  Field* root_;
  Buffer line_;
  Row row_;
};

namespace {

struct Dumper {
  Runtime& runtime;
  std::string& out;
  bool is_result = false;
  bool ascii_only = false;
  bool sort_keys = false;
  bool skip_keys = false;
  bool allow_nan = true;
  Value fallback = {};
  std::string_view comma = ",";
  std::string_view colon = ":";
  std::optional<std::string> indent = {};

  void write(Value value, int64_t depth) {
    if (value.is(Type::text)) return write_string(value.text());
    if (value.is(Type::decimal) && fallback.is_given()) return write_other(value, depth);
    if (value.is(Type::none) || value.is_number()) return write_scalar(value);
    const bool is_array = value.is(Type::list) || value.is(Type::tuple) || (is_result && value.is(Type::set));
    if (!is_array && !value.is(Type::dict)) return write_other(value, depth);

    const Nesting nesting;
    out += is_array ? '[' : '{';
    const size_t start = out.size();
    const auto begin_item = [&] { new_line(out.size() == start ? "" : comma, depth + 1); };
    for (const Value item : is_array ? items_of(*runtime.heap, value) : keys_of(value)) {
      if (!is_array && !item.is(Type::text) && !item.is(Type::none) && !item.is_number()) {
        if (!skip_keys) raise_type("a str, number, bool or None as a JSON key", item);
        continue;
      }
      begin_item();
      if (!is_array) write_key(item);
      write(is_array ? item : value.dict().find(item), depth + 1);
    }
    if (out.size() != start) new_line("", depth);
    out += is_array ? ']' : '}';
  }

  std::span<const Value> keys_of(Value dict) {
    const Value keys = runtime.heap->list(copy_of_items(*runtime.heap, dict));
    if (sort_keys) sort(runtime, keys.list().items, {}, {});
    return keys.list().items;
  }

  void new_line(std::string_view before, int64_t depth) {
    check_size(out += before);
    if (indent) out += padded("\n", *indent, 0, depth);
  }

  void write_key(Value key) {
    if (key.is(Type::text)) {
      write_string(key.text());
    } else {
      out += '"';
      write_scalar(key);
      out += '"';
    }
    out += colon;
  }

  void write_scalar(Value value) {
    if (value.is(Type::none) || value.is(Type::boolean)) {
      out += value.is(Type::none) ? "null" : value.integer != 0 ? "true" : "false";
    } else if (value.is(Type::floating) && !std::isfinite(value.floating())) {
      if (!allow_nan) raise("NaN and infinity are not allowed in this JSON");
      out += is_result                      ? "null"
             : std::isnan(value.floating()) ? "NaN"
             : value.floating() < 0         ? "-Infinity"
                                            : "Infinity";
    } else {
      write_str(value, out);
    }
  }

  void write_string(std::string_view text) {
    if (is_plain(text)) return check_size(out.append(1, '"').append(text) += '"');
    const std::string json = quote(text);
    if (!ascii_only) return check_size(out += json);
    for (const char32_t letter : to_code_points(json)) {
      const auto code = static_cast<uint32_t>(letter);
      if (code > 0xFFFF) out += fmt::format("\\u{:04x}", 0xD7C0 + (code >> 10));
      out += code < 0x7F ? std::string(1, static_cast<char>(code))
                         : fmt::format("\\u{:04x}", code > 0xFFFF ? 0xDC00 + (code & 0x3FF) : code);
    }
  }

  void write_other(Value value, int64_t depth) {
    if (is_result) {
      if (value.is(Type::bytes) && !is_utf8(value.text())) raise("the result is bytes that are not UTF-8");
      return write_string(value.is(Type::bytes)      ? std::string(value.text())
                          : value.is(Type::datetime) ? isoformat(value)
                                                     : str(value));
    }
    if (!fallback.is_given()) raise(fmt::format("json.dumps cannot write a {}; pass default=str", name_of(value.type)));
    const Nesting nesting;
    write(call(runtime, fallback, value), depth);
  }
};

Value dumps(Runtime& runtime, Args args) {
  std::string text;
  Dumper dumper{.runtime = runtime,
                .out = text,
                .ascii_only = args[4].is(Type::absent) || is_true(args[4]),
                .sort_keys = is_true(args[2]),
                .skip_keys = is_true(args[6]),
                .allow_nan = args[7].is(Type::absent) || is_true(args[7]),
                .fallback = args[1],
                .comma = args[5].is_given() ? "," : ", ",
                .colon = ": "};
  if (args[5].is_given())
    dumper.indent = args[5].is(Type::text) ? std::string(args[5].text()) : padded("", " ", as_int(args[5]), 0);
  if (args[3].is_given()) {
    const std::span<const Value> separators = items_of(*runtime.heap, args[3]);
    if (separators.size() != 2) raise("separators must be a pair, such as (',', ':')");
    dumper.comma = as_text(separators[0]);
    dumper.colon = as_text(separators[1]);
  }
  dumper.write(args[0], 0);
  return runtime.heap->text(text);
}

Value loads(Runtime& runtime, Args args) {
  if (!runtime.loader) runtime.loader = std::make_shared<JsonLoader>(*runtime.fields);
  return runtime.loader->load(*runtime.heap, args[0].is(Type::bytes) ? args[0].text() : as_text(args[0]));
}

}  // namespace

void write_result(Runtime& runtime, Value value, std::string& out) {
  Dumper{.runtime = runtime, .out = out, .is_result = true}.write(value, 0);
}

void add_json_module(Builtins& builtins) {
  builtins.add({
      {"json.dumps", "obj default? sort_keys? separators? ensure_ascii? indent? skipkeys? allow_nan?", Type::text,
       dumps},
      {"json.loads", "s", Type::absent, loads},
  });
}

}  // namespace distributary::python
