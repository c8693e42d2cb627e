#include "stages/map/python/collections.h"

#include <fmt/core.h>

#include <algorithm>

#include "stages/map/python/comparison.h"
#include "stages/map/python/text.h"

namespace distributary::python {
namespace {

Value byte_value(char byte) { return integer(static_cast<unsigned char>(byte)); }

}  // namespace

std::span<const Value> items_of(Heap& heap, Value iterable) {
  // A Heap never reuses memory within a record, so the span outlives any change to the vector.
  if (iterable.has_list()) return iterable.list().items;
  Values items = heap.values();
  items.reserve(static_cast<size_t>(length_of(iterable)));
  if (iterable.has_dict()) {
    for (const Dict::Entry& entry : iterable.dict().entries()) items.push_back(entry.key);
  } else if (iterable.is(Type::bytes)) {
    for (const char byte : iterable.text()) items.push_back(byte_value(byte));
  } else {
    for (std::string_view rest = iterable.text(); !rest.empty(); rest.remove_prefix(items.back().text().size())) {
      items.push_back(borrowed(first_letter(rest)));
    }
  }
  return heap.list(std::move(items)).list().items;
}

Values copy_of_items(Heap& heap, Value iterable) {
  const std::span<const Value> items = items_of(heap, iterable);
  return {items.begin(), items.end(), &heap};
}

Value set_of(Heap& heap, Value iterable) {
  const Value set = heap.dict(Type::set);
  for (const Value item : items_of(heap, iterable)) set.dict().set(item, none);
  return set;
}

void update(Heap& heap, Dict& target, Value source) {
  if (source.is(Type::dict)) {
    for (const Dict::Entry& entry : source.dict().entries()) target.set(entry.key, entry.value);
    return;
  }
  for (const Value item : items_of(heap, source)) {
    const std::span<const Value> pair = items_of(heap, item);
    if (pair.size() != 2) raise("a dict is made of pairs, but an item has another length");
    target.set(pair[0], pair[1]);
  }
}

int64_t length_of(Value collection) {
  if (collection.is(Type::text)) return length_of(collection.text());
  if (collection.is(Type::bytes)) return collection.integer;
  if (collection.has_list()) return std::ssize(collection.list().items);
  if (!collection.has_dict()) raise_type("a str, list, dict or the like", collection);
  return std::ssize(collection.dict().entries());
}

bool contains(Heap& heap, Value collection, Value item) {
  if (collection.has_dict()) return !collection.dict().find(item).is(Type::absent);
  if (collection.is_string() && collection.type == item.type)
    return collection.text().find(item.text()) != std::string_view::npos;
  if (collection.is(Type::text) || (collection.is(Type::bytes) && !item.is_int()))
    raise_type("a str before `in` a str", item);
  return std::ranges::any_of(items_of(heap, collection), [&](Value candidate) { return equal(candidate, item); });
}

Value item_at(Value collection, Value key) {
  if (collection.is(Type::dict)) return collection.dict().find(key);
  if (!collection.is_sequence()) raise(fmt::format("cannot take an item of {}", name_of(collection.type)));
  const int64_t length = length_of(collection);
  const int64_t index = as_int(key) < 0 ? key.integer + length : key.integer;
  if (index < 0 || index >= length)
    raise(fmt::format("the index is outside a {} of length {}", name_of(collection.type), length));
  if (collection.has_list()) return collection.list().items[static_cast<size_t>(index)];
  if (collection.is(Type::bytes)) return byte_value(collection.text()[static_cast<size_t>(index)]);
  return borrowed(first_letter(collection.text().substr(offset_of(collection.text(), index))));
}

int64_t clamp_bound(Value bound, int64_t length, int64_t low, int64_t high) {
  if (bound.is(Type::big_integer)) return bound.decimal().negative ? low : high;
  return std::clamp(as_int(bound) < 0 ? bound.integer + length : bound.integer, low, high);
}

Value slice_of(Heap& heap, Value sequence, Value start, Value stop, Value step) {
  if (!sequence.is_sequence()) raise(fmt::format("cannot slice {}", name_of(sequence.type)));
  const int64_t length = length_of(sequence);
  const int64_t stride = std::clamp(as_int_or(step, 1), -length - 1, length + 1);
  if (stride == 0) raise("a slice's step cannot be zero");
  const int64_t low = stride > 0 ? 0 : -1;
  const int64_t high = length + low;
  const int64_t first = start.is_given() ? clamp_bound(start, length, low, high) : stride > 0 ? low : high;
  const int64_t end = stop.is_given() ? clamp_bound(stop, length, low, high) : stride > 0 ? high : low;

  const bool by_bytes = sequence.is_string() && length == sequence.integer;
  if (sequence.is_string() && stride == 1) {
    const auto offset = [&](int64_t index) {
      return by_bytes ? static_cast<size_t>(index) : offset_of(sequence.text(), index);
    };
    return borrowed(sequence.text().substr(0, offset(std::max(first, end))).substr(offset(first)), sequence.type);
  }
  const std::span<const Value> items = by_bytes ? std::span<const Value>() : items_of(heap, sequence);
  std::string text;
  Values picked = heap.values();
  for (int64_t index = first; stride > 0 ? index < end : index > end; index += stride) {
    const auto at = static_cast<size_t>(index);
    if (sequence.is_string()) {
      text += by_bytes ? sequence.text().substr(at, 1) : items[at].text();
    } else {
      picked.push_back(items[at]);
    }
  }
  return sequence.is_string() ? heap.text(text, sequence.type) : heap.list(std::move(picked), sequence.type);
}

}  // namespace distributary::python
