#include "stages/map/python/spelling.h"

#include <fmt/core.h>

#include <algorithm>

#include "stages/map/python/calendar.h"
#include "stages/map/python/dict.h"
#include "stages/map/python/heap.h"
#include "stages/map/python/numbers.h"
#include "stages/map/python/text.h"

namespace distributary::python {
namespace {

void write_quoted(Value string, std::string& out, bool ascii_only) {
  std::string_view text = string.text();
  const char quote = text.find('\'') != std::string_view::npos && text.find('"') == std::string_view::npos ? '"' : '\'';
  const bool is_bytes = string.is(Type::bytes);
  out.append(is_bytes ? "b" : "") += quote;
  const auto is_itself = [quote](char byte) { return byte >= ' ' && byte <= '~' && byte != '\\' && byte != quote; };
  while (!text.empty()) {
    const auto plain = static_cast<size_t>(std::ranges::find_if_not(text, is_itself) - text.begin());
    check_size(out.append(text, 0, plain));
    text.remove_prefix(plain);
    if (text.empty()) break;
    const char32_t letter = is_bytes ? static_cast<unsigned char>(text[0]) : take_letter(text);
    if (is_bytes) text.remove_prefix(1);
    const auto code = static_cast<uint32_t>(letter);
    if (letter == U'\\' || letter == static_cast<char32_t>(quote)) {
      out += {'\\', static_cast<char>(letter)};
    } else if (letter == U'\n' || letter == U'\r' || letter == U'\t') {
      out += letter == U'\n' ? "\\n" : letter == U'\r' ? "\\r" : "\\t";
    } else if (is_printable(letter) && (code < 0x80 || !(is_bytes || ascii_only))) {
      append_code_point(out, letter);
    } else {
      out += code < 0x100     ? fmt::format("\\x{:02x}", code)
             : code < 0x10000 ? fmt::format("\\u{:04x}", code)
                              : fmt::format("\\U{:08x}", code);
    }
  }
  out += quote;
}

void write_collection(Value value, std::string& out, bool ascii_only) {
  const Nesting nesting;
  const char* separator = "";
  const auto write_item = [&](Value item) {
    check_size(out += std::exchange(separator, ", "));
    write_repr(item, out, ascii_only);
  };
  if (value.has_list() && value.list().view_name == iso_calendar_name) {
    const Values& items = value.list().items;
    out += fmt::format("{}(year={}, week={}, weekday={})", iso_calendar_name, items[0].integer, items[1].integer,
                       items[2].integer);
  } else if (value.has_list()) {
    out += value.is(Type::view) ? std::string(value.list().view_name) + "([" : value.is(Type::tuple) ? "(" : "[";
    for (const Value item : value.list().items) write_item(item);
    out += value.is(Type::view) ? "])" : value.is(Type::list) ? "]" : value.list().items.size() == 1 ? ",)" : ")";
  } else if (value.is(Type::set) && value.dict().empty()) {
    out += "set()";
  } else {
    out += '{';
    for (const Dict::Entry& entry : value.dict().entries()) {
      write_item(entry.key);
      if (value.is(Type::dict)) write_repr(entry.value, out += ": ", ascii_only);
    }
    out += '}';
  }
}

}  // namespace

void check_size(const std::string& text) {
  if (text.size() > Heap::max_bytes / 2)
    raise(fmt::format("a text would be longer than the limit of {} MiB", Heap::max_bytes >> 21));
}

void write_str(Value value, std::string& out) {
  if (value.is(Type::text)) {
    check_size(out += value.text());
  } else if (value.is(Type::decimal)) {
    out += value.decimal().text();
  } else if (is_temporal(value)) {
    out += temporal_str(value);
  } else {
    write_repr(value, out);
  }
}

void write_repr(Value value, std::string& out, bool ascii_only) {
  if (value.is_string()) return write_quoted(value, out, ascii_only);
  if (value.has_list() || value.has_dict()) return write_collection(value, out, ascii_only);
  switch (value.type) {
    case Type::none:
      out += "None";
      break;
    case Type::boolean:
      out += value.integer != 0 ? "True" : "False";
      break;
    case Type::integer:
      out += std::to_string(value.integer);
      break;
    case Type::big_integer:
      out += value.decimal().text();
      break;
    case Type::floating:
      out += float_text(value.floating());
      break;
    case Type::decimal:
      out += "Decimal('" + value.decimal().text() + "')";
      break;
    case Type::function:
      raise("a function is not a value; call it with (...)");
    default:
      out += temporal_repr(value);
  }
}

}  // namespace distributary::python
