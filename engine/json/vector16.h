// Sixteen bytes at a time, with the instructions that every x86-64 and 64-bit Arm processor has.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace distributary {

using Vector16 = unsigned char __attribute__((vector_size(16)));
using Comparison16 = decltype(Vector16{} == 0);

inline Vector16 load16(const char* bytes) {
  Vector16 vector;
  std::memcpy(&vector, bytes, sizeof vector);
  return vector;
}

// Bit i says whether the comparison held for byte i.
inline uint32_t bits_of(Comparison16 comparison) {
#if defined(__SSE2__)
  return static_cast<uint32_t>(_mm_movemask_epi8(reinterpret_cast<__m128i>(comparison)));
#else
  uint64_t halves[2];
  std::memcpy(halves, &comparison, sizeof halves);
  const auto gather = [](uint64_t half) { return (half & 0x8040201008040201) * 0x0101010101010101 >> 56; };
  return static_cast<uint32_t>(gather(halves[0]) | gather(halves[1]) << 8);
#endif
}

// The bits of `test` over 32 bytes.
template <class Test>
inline uint32_t bits_of32(const char* bytes, const Test& test) {
  return bits_of(test(load16(bytes))) | bits_of(test(load16(bytes + 16))) << 16;
}

// Bit i says whether byte i of the two texts is the same.
inline uint32_t equal_bits32(const char* left, const char* right) {
  return bits_of(load16(left) == load16(right)) | bits_of(load16(left + 16) == load16(right + 16)) << 16;
}

// Whether `text` starts with `prefix`. Both must be padded. If `text` may be the shorter, it must end in a byte that
// `prefix` lacks.
[[gnu::always_inline]] inline bool starts_padded(const char* text, std::string_view prefix) {
  for (; prefix.size() > 32; text += 32, prefix.remove_prefix(32)) [[unlikely]] {
    if (equal_bits32(text, prefix.data()) != ~0U) return false;
  }
  return static_cast<uint32_t>(equal_bits32(text, prefix.data()) | ~uint64_t{0} << prefix.size()) == ~0U;
}

// Compares bytes as signed numbers, which takes one instruction where unsigned ones take three.
inline Comparison16 signed_above(Vector16 bytes, signed char bound) {
  return reinterpret_cast<Comparison16>(bytes) > bound;
}

}  // namespace distributary
