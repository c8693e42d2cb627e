// A dict, in order of insertion; and a set, whose values are all None.
#pragma once

#include <cstdint>
#include <memory_resource>
#include <optional>
#include <span>

#include "engine/json/row.h"
#include "stages/map/python/value.h"

namespace distributary::python {

class Heap;

class Dict {
 public:
  struct Entry {
    Value key;
    Value value;
  };

  // With `object`, it stands for that object of the input.
  Dict(Heap& heap, const Cell* object);

  // Type::absent if there is no such key. Raises for a key that cannot be hashed.
  Value find(Value key);
  void set(Value key, Value value);
  Value erase(Value key);
  void clear();
  std::span<const Entry> entries();
  [[nodiscard]] bool empty() const { return unread_ != nullptr ? unread_->extent == 1 : entries_.empty(); }

 private:
  void read_object();
  Entry* find_entry(Value key);
  void index(uint32_t entry);
  void rebuild_index();

  Heap& heap_;
  const Cell* unread_;
  std::pmr::vector<Entry> entries_;
  std::pmr::vector<uint32_t> slots_;  // Each entry's position plus one. Empty while a search is quicker.
};

}  // namespace distributary::python
