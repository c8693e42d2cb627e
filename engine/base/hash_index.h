#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace distributary {

// Finds objects that are owned elsewhere and hold their own key. It serves the look-ups made for every record, where
// std::unordered_map's division and extra pointer are too slow.
template <class Item>
class HashIndex {
 public:
  template <class Matches>
  [[nodiscard]] Item* find(uint64_t hash, const Matches& matches) const {
    for (size_t at = hash & mask_;; at = (at + 1) & mask_) {
      const Slot& slot = slots_[at];
      if (slot.item == nullptr || (slot.hash == hash && matches(*slot.item))) return slot.item;
    }
  }

  void insert(uint64_t hash, Item* item) {
    if (2 * ++size_ > slots_.size()) {
      const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
      mask_ = slots_.size() - 1;
      for (const Slot& slot : old) {
        if (slot.item != nullptr) place(slot);
      }
    }
    place({hash, item});
  }

 private:
  struct Slot {
    uint64_t hash = 0;
    Item* item = nullptr;
  };

  void place(Slot slot) {
    size_t at = slot.hash & mask_;
    while (slots_[at].item != nullptr) at = (at + 1) & mask_;
    slots_[at] = slot;
  }

  std::vector<Slot> slots_ = std::vector<Slot>(4);
  size_t mask_ = slots_.size() - 1;
  size_t size_ = 0;
};

}  // namespace distributary
