// Fields: each path of member names that a worker has met, stored once.
//
// A row refers to a Field instead of holding a name. Whatever depends only on the path (how it is spelled, what it is
// called once flattened) is worked out once, and a record only follows pointers.
//
// Threads: a FieldTable and its Fields belong to one worker.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/base/arena.h"
#include "engine/base/hash_index.h"
#include "engine/json/vector32.h"

namespace distributary {

struct alignas(64) Field {
  // What the scanner saw last time, and so expects next time.
  std::array<char, 32> lead{'\xFF'};  // The input between the `{` or `,` before it and its value. At first, not UTF-8.
  uint32_t past_lead = 0;             // A bit for each byte to ignore.
  uint32_t lead_size = 0;
  Field* next = nullptr;
  Field* first = nullptr;

  // Finds a name used twice: whoever fills an object marks each member with a number of that object's own.
  uint64_t last_object = 0;
  const Field* last_source = nullptr;  // Where that member came from, if a stage moved it here.

  // The FieldMap that used this Field last, and its entry.
  const void* memo_owner = nullptr;
  void* memo = nullptr;

  std::string_view label;  // `,"name":`, padded.
  uint64_t name_hash = 0;
  std::string_view name;
  Field* parent = nullptr;  // Null for a root.
  Field* items = nullptr;   // Stands for every element, when the value is an array.
  uint32_t depth = 0;
  bool has_plain_name = false;  // See is_plain_byte.
  bool is_watched = false;      // A removal may concern it, or something within it: see RemovalPlans.

  // The FieldMap before the last, and its entry.
  const void* older_memo_owner = nullptr;
  void* older_memo = nullptr;

  template <class Vectors = PortableVectors>
  [[nodiscard, gnu::always_inline]] bool leads(const char* text) const {
    return (Vectors::equal_bits(lead.data(), text) | past_lead) == ~0U;
  }
};

class FieldTable {
 public:
  FieldTable() = default;
  FieldTable(const FieldTable&) = delete;
  FieldTable& operator=(const FieldTable&) = delete;

  // A new tree of Fields. Each stream has its own, so that streams do not spoil each other's expectations.
  Field* add_root() { return add(nullptr); }
  Field* member(Field* parent, std::string_view name);
  Field* items(Field* parent) { return parent->items != nullptr ? parent->items : parent->items = add(parent); }

  [[nodiscard]] size_t size() const { return fields_.size(); }
  // In the order in which they were met.
  [[nodiscard]] const Field& operator[](size_t index) const { return *fields_[index]; }
  Field& operator[](size_t index) { return *fields_[index]; }

 private:
  [[gnu::noinline]] Field* add(Field* parent);

  Field unexpected_;  // Where `next` and `first` point until the scanner knows better.
  std::vector<Field*> fields_;
  HashIndex<Field> index_;
  Arena storage_;  // A record's Fields lie together, in the order in which the scanner wants them.
  Arena text_;
};

// Tells whether a worker has ever met a Field of some rare sort. Until it has, no row need be searched for one.
class FieldSentry {
 public:
  template <class IsOfSort>
  bool has_met(const FieldTable& fields, const IsOfSort& is_of_sort) {
    for (; looked_at_ != fields.size(); ++looked_at_) [[unlikely]]
      met_ = met_ || is_of_sort(fields[looked_at_]);
    return met_;
  }

 private:
  size_t looked_at_ = 0;
  bool met_ = false;
};

}  // namespace distributary
