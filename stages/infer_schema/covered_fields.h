// What a Shape is known to allow in each of one worker's Fields, so that most records need no look-up by name.
#pragma once

#include <cstdint>
#include <deque>

#include "engine/base/hash_index.h"
#include "engine/json/row.h"
#include "engine/time/iso8601.h"

namespace distributary {

// A set of Kinds, in which a string that spells a time counts as a kind of its own.
using Sorts = uint8_t;
constexpr Sorts sort_of(Kind kind) { return static_cast<Sorts>(1U << static_cast<unsigned>(kind)); }
inline constexpr Sorts time_sort = 1U << all_kinds.size();

inline bool is_time(const Cell& value, LastDate& last) {
  return value.kind == Kind::string && time_spelling({value.text + 1, value.size - 2}, last) == TimeSpelling::rfc3339;
}

class CoveredFields {
 public:
  [[nodiscard]] bool cover(const Row& row) {
    for (const Cell *cell = row.begin() + 1, *end = row.end(); cell != end; ++cell) {
      const Known* known = find(cell->field);
      if (known == nullptr) return false;
      if ((known->sorts & sort_of(cell->kind)) != 0) [[likely]]
        continue;
      if ((known->sorts & time_sort) == 0 || !is_time(*cell, last_date_)) return false;
    }
    return true;
  }

  void add(const Field* field, Sorts sorts) {
    Known* known = find(field);
    if (known == nullptr) index_.insert(hash_of_field(field), known = &known_.emplace_back());
    known->sorts = sorts | sort_of(Kind::null);
  }

 private:
  struct Known {
    Sorts sorts = 0;
  };

  // Fields lie side by side, so this both tells them apart and spreads them evenly.
  static uint64_t hash_of_field(const Field* field) { return reinterpret_cast<uintptr_t>(field) / sizeof(Field); }
  [[nodiscard]] Known* find(const Field* field) const {
    return index_.find(hash_of_field(field), [](const Known&) { return true; });
  }

  HashIndex<Known> index_;
  std::deque<Known> known_;
  LastDate last_date_;
};

}  // namespace distributary
