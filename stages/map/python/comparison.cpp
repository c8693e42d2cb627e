#include "stages/map/python/comparison.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/hash.h"
#include "stages/map/python/dict.h"
#include "stages/map/python/numbers.h"

namespace distributary::python {
namespace {

bool has_zone(Value value) { return value.is(Type::time) || value.is(Type::datetime); }

int64_t in_utc(Value moment) { return moment.integer - (moment.zone() == nullptr ? 0 : moment.zone()->offset); }

bool is_subset(Dict& part, Dict& whole) {
  return std::ranges::all_of(part.entries(), [&](const Dict::Entry& entry) {
    const Value value = whole.find(entry.key);
    return !value.is(Type::absent) && equal(value, entry.value);
  });
}

}  // namespace

bool is_true(Value value) {
  switch (value.type) {
    case Type::absent:
    case Type::none:
      return false;
    case Type::boolean:
    case Type::integer:
    case Type::text:
    case Type::bytes:
    case Type::timedelta:
      return value.integer != 0;
    case Type::floating:
      return value.floating() != 0;
    case Type::decimal:
      return !value.decimal().is_zero();
    case Type::list:
    case Type::tuple:
    case Type::view:
      return !value.list().items.empty();
    case Type::set:
    case Type::dict:
      return !value.dict().empty();
    default:
      return true;
  }
}

bool equal(Value left, Value right) {
  if (left.is_number() && right.is_number()) return compare_numbers(left, right) == 0;
  if (left.type != right.type) return false;
  if (left.is_string()) return left.text() == right.text();
  if (has_zone(left)) return (left.zone() == nullptr) == (right.zone() == nullptr) && in_utc(left) == in_utc(right);
  if (left.is(Type::timezone)) return left.zone()->offset == right.zone()->offset;
  if (!left.has_list() && !left.has_dict()) return left.integer == right.integer && left.pointer == right.pointer;

  const Nesting nesting;
  if (left.has_dict())
    return left.dict().entries().size() == right.dict().entries().size() && is_subset(left.dict(), right.dict());
  if (!left.is(Type::view)) return std::ranges::equal(left.list().items, right.list().items, equal);
  return left.list().view_name != "dict_values" &&
         std::ranges::is_permutation(left.list().items, right.list().items, equal);
}

bool identical(Value left, Value right) {
  if (left.type != right.type) return false;
  return left.has_list() || left.has_dict() ? left.pointer == right.pointer : equal(left, right);
}

std::partial_ordering compare(Value left, Value right) {
  if (left.is_number() && right.is_number()) return compare_numbers(left, right);
  if (left.type == right.type) {
    if (left.is_string()) return left.text() <=> right.text();  // UTF-8 sorts as code points do.
    if (left.is(Type::date) || left.is(Type::timedelta)) return left.integer <=> right.integer;
    if (has_zone(left)) {
      if ((left.zone() == nullptr) != (right.zone() == nullptr))
        raise("cannot compare a time that has a zone with one that has none");
      return in_utc(left) <=> in_utc(right);
    }
    const Nesting nesting;
    if (left.is(Type::list) || left.is(Type::tuple)) {
      const Values& ours = left.list().items;
      const Values& theirs = right.list().items;
      const auto [our, their] = std::ranges::mismatch(ours, theirs, equal);
      return our == ours.end() || their == theirs.end() ? ours.size() <=> theirs.size() : compare(*our, *their);
    }
    if (left.is(Type::set)) {
      if (!is_subset(left.dict(), right.dict()) && !is_subset(right.dict(), left.dict()))
        return std::partial_ordering::unordered;
      return left.dict().entries().size() <=> right.dict().entries().size();
    }
  }
  raise(fmt::format("cannot order {} and {}", name_of(left.type), name_of(right.type)));
}

uint64_t hash(Value value) {
  const auto mixed = [](auto bits) { return hash_of({reinterpret_cast<const char*>(&bits), sizeof bits}); };
  if (value.is_string()) return hash_of(value.text());
  // Equal numbers must hash alike whatever their types. Adding zero turns -0.0 into 0.0.
  if (value.is_number()) return mixed(nearest_double(value) + 0.0);
  if (value.is(Type::tuple)) {
    const Nesting nesting;
    uint64_t combined = 0;
    for (const Value item : value.list().items) combined = mixed(combined) + hash(item);
    return combined;
  }
  if (value.has_list() || value.has_dict())
    raise(fmt::format("a {} cannot be a key, or a member of a set", name_of(value.type)));
  return mixed(has_zone(value) ? in_utc(value) : value.integer);
}

}  // namespace distributary::python
