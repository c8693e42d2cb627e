// Where a text's strings and numbers may end, as one bit for each byte.
//
// Each value starts where the one before ended, so the time to find an end bounds the scanner's speed. Looking it up
// here takes half as long as testing the bytes would.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "engine/base/buffer.h"
#include "engine/json/vector32.h"

namespace distributary {

class ByteMarks {
 public:
  // `text` lies in a Buffer or an Arena, and ends in '\n'.
  template <class Vectors>
  void mark(std::string_view text) {
    const char* const first = text.data() - address_of(text.data()) % 8;
    const size_t size = text.size() / 8 + 2;
    bits_.recycle();
    char* const stops = bits_.reserve(2 * (size + sizeof(uint32_t)));
    char* const others = stops + size + sizeof(uint32_t);
#pragma GCC unroll 2
    for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
      const ByteClasses classes = Vectors::classify(first + 8 * at);
      std::memcpy(stops + at, &classes.string_stops, sizeof(uint32_t));
      std::memcpy(others + at, &classes.non_digits, sizeof(uint32_t));
    }
    string_stops_ = address_of(stops) - address_of(first) / 8;
    non_digits_ = address_of(others) - address_of(first) / 8;
  }

  // Each gives the first such byte from `at` on.
  [[nodiscard]] const char* string_stop(const char* at) const { return next(string_stops_, at); }
  [[nodiscard]] const char* non_digit(const char* at) const { return next(non_digits_, at); }

 private:
  static_assert(std::endian::native == std::endian::little);

  static uintptr_t address_of(const char* byte) { return reinterpret_cast<uintptr_t>(byte); }

  [[gnu::always_inline]] static const char* next(uintptr_t bits, const char* at) {
    for (;; at += 56) {
      uint64_t word = 0;
      // NOLINTNEXTLINE(performance-no-int-to-ptr): it spares each look-up a subtraction.
      std::memcpy(&word, reinterpret_cast<const char*>(bits + address_of(at) / 8), sizeof word);
      word >>= address_of(at) % 8;
      if (word != 0) [[likely]]
        return at + static_cast<unsigned>(std::countr_zero(word));
    }
  }

  // Where the bits would start if the text started at address zero.
  uintptr_t string_stops_ = 0;
  uintptr_t non_digits_ = 0;
  Buffer bits_;
};

}  // namespace distributary
