// What Python does to any collection: iterate, measure, search, index and slice.
#pragma once

#include <cstdint>
#include <span>

#include "stages/map/python/dict.h"
#include "stages/map/python/heap.h"
#include "stages/map/python/value.h"

namespace distributary::python {

// What a for loop would give. It stays readable even if the collection is then changed.
std::span<const Value> items_of(Heap& heap, Value iterable);
Values copy_of_items(Heap& heap, Value iterable);
Value set_of(Heap& heap, Value iterable);
// Adds the entries of a dict, or an iterable of pairs.
void update(Heap& heap, Dict& target, Value source);

[[nodiscard]] int64_t length_of(Value collection);
bool contains(Heap& heap, Value collection, Value item);
// Type::absent if a dict lacks the key.
Value item_at(Value collection, Value key);
Value slice_of(Heap& heap, Value sequence, Value start, Value stop, Value step);

// A slice's bound: from the end if negative, and then kept from `low` to `high`.
[[nodiscard]] int64_t clamp_bound(Value bound, int64_t length, int64_t low, int64_t high);

}  // namespace distributary::python
