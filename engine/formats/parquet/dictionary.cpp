#include "engine/formats/parquet/dictionary.h"

#include <utility>

namespace distributary {

uint16_t Dictionary::add(std::string_view value, uint64_t key, size_t at) {
  const auto index = static_cast<uint16_t>(size());
  slots_[at] = {key, static_cast<uint32_t>(value.size()), index};
  bytes_.append_padded(value);
  offsets_.push_back(static_cast<int32_t>(bytes_.size()));
  if (3 * size() < slots_.size()) return index;
  shift_ -= 2;
  for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(4 * slots_.size()))) {
    if (slot.size == unused) continue;
    size_t free = slot_of(slot.key);
    while (slots_[free].size != unused) free = (free + 1) & (slots_.size() - 1);
    slots_[free] = slot;
  }
  return index;
}

}  // namespace distributary
