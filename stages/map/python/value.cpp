#include "stages/map/python/value.h"

#include <fmt/core.h>

#include <array>

#include "engine/base/limits.h"

namespace distributary::python {
namespace {

thread_local unsigned nesting = 0;

}  // namespace

std::string_view name_of(Type type) {
  constexpr std::array names{"nothing", "None",  "bool",     "int",       "int",       "float",   "Decimal",
                             "str",     "bytes", "list",     "tuple",     "dict view", "set",     "dict",
                             "date",    "time",  "datetime", "timedelta", "timezone",  "function"};
  return names.at(static_cast<size_t>(type));
}

void raise(const std::string& message) { throw Exception(message); }

void raise_type(std::string_view wanted, Value found) {
  raise(fmt::format("expected {}, but got {}", wanted, name_of(found.type)));
}

Nesting::Nesting() {
  if (nesting == max_nesting) raise(fmt::format("a value is nested more than {} deep, or holds itself", max_nesting));
  ++nesting;
}

Nesting::~Nesting() { --nesting; }

}  // namespace distributary::python
