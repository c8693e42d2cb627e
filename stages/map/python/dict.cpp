#include "stages/map/python/dict.h"

#include <bit>
#include <utility>

#include "stages/map/python/comparison.h"
#include "stages/map/python/heap.h"

namespace distributary::python {

Dict::Dict(Heap& heap, const Cell* object) : heap_(heap), unread_(object), entries_(&heap), slots_(&heap) {}

void Dict::read_object() {
  if (unread_ == nullptr) return;
  for (const Cell& member : Children(*std::exchange(unread_, nullptr))) {
    entries_.push_back({borrowed(member.field->name), heap_.value_of(member)});
  }
  rebuild_index();
}

Value Dict::find(Value key) {
  constexpr uint32_t quick_to_search = 512;
  if (unread_ != nullptr && key.is(Type::text) && !heap_.keeps_identity && unread_->extent <= quick_to_search) {
    for (const Cell& member : Children(*unread_)) {
      if (member.field->name == key.text()) return heap_.value_of(member);
    }
    return {};
  }
  const Entry* entry = find_entry(key);
  return entry == nullptr ? Value() : entry->value;
}

Dict::Entry* Dict::find_entry(Value key) {
  read_object();
  if (slots_.empty()) {
    if (!key.is(Type::text)) std::ignore = hash(key);
    for (Entry& entry : entries_) {
      if (equal(entry.key, key)) return &entry;
    }
    return nullptr;
  }
  for (uint64_t slot = hash(key); slots_[slot &= slots_.size() - 1] != 0; ++slot) {
    if (Entry& entry = entries_[slots_[slot] - 1]; equal(entry.key, key)) return &entry;
  }
  return nullptr;
}

void Dict::set(Value key, Value value) {
  if (Entry* entry = find_entry(key)) {
    entry->value = value;
    return;
  }
  entries_.push_back({key, value});
  2 * entries_.size() > slots_.size() ? rebuild_index() : index(static_cast<uint32_t>(entries_.size() - 1));
}

Value Dict::erase(Value key) {
  const Entry* entry = find_entry(key);
  if (entry == nullptr) return {};
  const Value value = entry->value;
  entries_.erase(entries_.begin() + (entry - entries_.data()));
  rebuild_index();
  return value;
}

void Dict::clear() {
  unread_ = nullptr;
  entries_.clear();
  slots_.clear();
}

std::span<const Dict::Entry> Dict::entries() {
  read_object();
  return entries_;
}

void Dict::index(uint32_t entry) {
  uint64_t slot = hash(entries_[entry].key);
  while (slots_[slot &= slots_.size() - 1] != 0) ++slot;
  slots_[slot] = entry + 1;
}

void Dict::rebuild_index() {
  constexpr size_t worth_indexing = 9;
  slots_.clear();
  if (entries_.size() < worth_indexing) return;
  slots_.resize(std::bit_ceil(4 * entries_.size()));
  for (uint32_t entry = 0; entry < entries_.size(); ++entry) index(entry);
}

}  // namespace distributary::python
