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
#include <deque>
#include <string_view>

#include "engine/base/arena.h"
#include "engine/base/hash_index.h"
#include "engine/json/vector16.h"

namespace distributary {

struct alignas(64) Field {
  // What the scanner saw last time, and so expects next time.
  std::array<char, 32> lead{};  // The input between the `{` or `,` before this member and its value.
  uint32_t lead_bits = ~0U;     // All zero bytes never match valid JSON, so a new Field expects nothing.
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

  // The FieldMap before the last, and its entry.
  const void* older_memo_owner = nullptr;
  void* older_memo = nullptr;

  [[nodiscard]] bool leads(const char* text) const { return (~equal_bits32(lead.data(), text) & lead_bits) == 0; }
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

  [[nodiscard]] size_t size() const { return size_; }
  // In the order in which they were met.
  [[nodiscard]] const Field& operator[](size_t index) const { return fields_[index]; }

 private:
  Field* add(Field* parent);

  Field unexpected_;  // Where `next` and `first` point until the scanner knows better.
  std::deque<Field> fields_;
  size_t size_ = 0;  // A deque takes long to tell its own.
  HashIndex<Field> index_;
  Arena text_;
};

}  // namespace distributary
