#pragma once

#include <deque>
#include <string_view>
#include <utility>

#include "engine/base/arena.h"
#include "engine/base/hash.h"
#include "engine/base/hash_index.h"

namespace distributary {

// A map from names that only grows. With thousands of streams, std::unordered_map's scattered nodes would take
// a good part of the time in serial nodes.
template <class Value>
class NameMap {
 public:
  // Returns the name's value, which stays where it is, and whether it is the one given.
  std::pair<Value&, bool> try_emplace(std::string_view name, Value value = {}) {
    const uint64_t hash = hash_of(name);
    if (Entry* known = index_.find(hash, [name](const Entry& entry) { return entry.name == name; }))
      return {known->value, false};
    Entry& added = entries_.emplace_back(Entry{names_.copy(name), std::move(value)});
    index_.insert(hash, &added);
    return {added.value, true};
  }

  [[nodiscard]] size_t size() const { return entries_.size(); }

 private:
  struct Entry {
    std::string_view name;
    Value value;
  };

  std::deque<Entry> entries_;
  HashIndex<Entry> index_;
  Arena names_;
};

}  // namespace distributary
