// Python's values, for expressions. A Value is a small handle; what it points at lives in a Heap or in the input.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "engine/json/decimal.h"

namespace distributary::python {

enum class Type : uint8_t {
  absent,  // An argument that was left out.
  none,
  boolean,
  integer,
  big_integer,  // Past 64 bits: a Decimal with exponent zero.
  floating,
  decimal,
  text,
  bytes,
  list,
  tuple,
  view,  // What dict.keys() and its like give.
  set,
  dict,
  date,
  time,
  datetime,
  timedelta,
  timezone,
  function,
};

// Python's name for it.
[[nodiscard]] std::string_view name_of(Type type);

// What Python would raise. The message never quotes a value, which may be one that the map is there to hide.
struct Exception : std::runtime_error {
  using runtime_error::runtime_error;
};

[[noreturn]] void raise(const std::string& message);

struct Builtin;
class Dict;
struct List;

struct Timezone {
  int64_t offset;  // Microseconds east of UTC.
  std::optional<std::string_view> name = {};
};

struct Value {
  Type type = Type::absent;
  // A bool or int; a float's bits; a text's size; a date's days since 1970; the microseconds of a time, of a timedelta,
  // or since 1970 on a datetime's own clock.
  int64_t integer = 0;
  const void* pointer = nullptr;

  [[nodiscard]] bool is(Type other) const { return type == other; }
  [[nodiscard]] bool is_given() const { return type > Type::none; }
  [[nodiscard]] bool is_small_int() const { return type == Type::integer || type == Type::boolean; }
  [[nodiscard]] bool is_int() const { return type >= Type::boolean && type <= Type::big_integer; }
  [[nodiscard]] bool is_number() const { return type >= Type::boolean && type <= Type::decimal; }
  [[nodiscard]] bool is_string() const { return type == Type::text || type == Type::bytes; }
  [[nodiscard]] bool is_sequence() const { return type >= Type::text && type <= Type::tuple; }
  [[nodiscard]] bool has_list() const { return type >= Type::list && type <= Type::view; }
  [[nodiscard]] bool has_dict() const { return type == Type::set || type == Type::dict; }

  // None of these checks the type.
  [[nodiscard]] double floating() const { return std::bit_cast<double>(integer); }
  [[nodiscard]] const Decimal& decimal() const { return *static_cast<const Decimal*>(pointer); }
  [[nodiscard]] std::string_view text() const {
    return {static_cast<const char*>(pointer), static_cast<size_t>(integer)};
  }
  [[nodiscard]] List& list() const { return *static_cast<List*>(const_cast<void*>(pointer)); }
  [[nodiscard]] Dict& dict() const { return *static_cast<Dict*>(const_cast<void*>(pointer)); }
  [[nodiscard]] const Timezone* zone() const { return static_cast<const Timezone*>(pointer); }  // Null if naive.
  [[nodiscard]] const Builtin& function() const { return *static_cast<const Builtin*>(pointer); }
};

using Values = std::pmr::vector<Value>;

struct List {
  Values items;
  std::string_view view_name = {};
};

inline constexpr Value none{Type::none};
inline Value boolean(bool value) { return {Type::boolean, value ? 1 : 0}; }
inline Value integer(int64_t value) { return {Type::integer, value}; }
inline Value floating(double value) { return {Type::floating, std::bit_cast<int64_t>(value)}; }
// For text that outlives the value. Heap::text makes a copy.
inline Value borrowed(std::string_view text, Type type = Type::text) { return {type, std::ssize(text), text.data()}; }

// Each raises unless the value is of that type.
[[noreturn]] void raise_type(std::string_view wanted, Value found);
inline std::string_view as_text(Value value) {
  if (!value.is(Type::text)) raise_type("a str", value);
  return value.text();
}
inline int64_t as_int(Value value) {
  if (!value.is_small_int()) raise_type("an int of at most 64 bits", value);
  return value.integer;
}
inline int64_t as_int_or(Value value, int64_t otherwise) { return value.is_given() ? as_int(value) : otherwise; }

// Guards recursion over values, which mutating methods can tie into a loop.
class Nesting {
 public:
  Nesting();
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting();
};

}  // namespace distributary::python
