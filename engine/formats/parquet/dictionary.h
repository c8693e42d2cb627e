// The different values of a column, in order of appearance.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "engine/base/buffer.h"
#include "engine/base/hash.h"
#include "engine/columnar/column_view.h"

namespace distributary {

class Dictionary {
 public:
  static constexpr size_t most_entries = UINT16_MAX;

  [[nodiscard]] size_t size() const { return offsets_.size() - 1; }
  [[nodiscard]] size_t bytes() const { return bytes_.size(); }
  // Its values as a column, of text or of eight bytes each.
  [[nodiscard]] ColumnView view() const { return {.values = bytes_.data(), .offsets = offsets_.data()}; }

  // `value` is padded.
  [[gnu::always_inline]] uint16_t index_of(std::string_view value) {
    const uint64_t key = key_of(value);
    for (size_t at = slot_of(key);; at = (at + 1) & (slots_.size() - 1)) {
      const Slot& slot = slots_[at];
      if (slot.size == unused) return add(value, key, at);
      if (slot.key == key && slot.size == value.size() &&
          (value.size() <= sizeof key ||
           std::memcmp(bytes_.data() + offsets_[slot.index], value.data(), value.size()) == 0))
        return slot.index;
    }
  }

 private:
  static constexpr uint32_t unused = UINT32_MAX;
  struct Slot {
    uint64_t key = 0;
    uint32_t size = unused;
    uint16_t index = 0;
  };

  // A short value is its own key.
  [[gnu::always_inline]] static uint64_t key_of(std::string_view value) {
    uint64_t key = 0;
    if (value.size() > sizeof key) return hash_of(value);
    std::memcpy(&key, value.data(), sizeof key);
    return value.size() == sizeof key ? key : key & ~(~uint64_t{0} << (8 * value.size()));
  }
  [[nodiscard]] size_t slot_of(uint64_t key) const { return (key * 0x9E37'79B9'7F4A'7C15) >> shift_; }
  uint16_t add(std::string_view value, uint64_t key, size_t at);

  Buffer bytes_;
  std::vector<int32_t> offsets_{0};
  std::vector<Slot> slots_ = std::vector<Slot>(64);
  unsigned shift_ = 64 - 6;
};

}  // namespace distributary
