// The scanner's tests on 32 bytes: in a form for every processor, and in one for AVX2, which needs half the
// instructions. Each form's run() compiles a method for its instructions. In every result, bit i is about byte i.
#pragma once

#include <cstdint>

#include "engine/json/vector16.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace distributary {

struct ByteClasses {
  // Flipping these bits makes the quote and the control characters, and only those, greater than the bound when signed.
  static constexpr char stop_flip = 0x7D;
  static constexpr char stop_bound = 0x5E;
  // Adding this does the same for the digits.
  static constexpr char digit_shift = 127 - '9';
  static constexpr char digit_bound = 127 - 10;

  uint32_t string_stops;  // Quotes, backslashes and control characters.
  uint32_t non_digits;
};

struct PortableVectors {
  static ByteClasses classify(const char* text) {
    const auto stops = [](Vector16 bytes) {
      return (bytes == '\\') | signed_above(bytes ^ ByteClasses::stop_flip, ByteClasses::stop_bound);
    };
    const auto digits = [](Vector16 bytes) {
      return signed_above(bytes + ByteClasses::digit_shift, ByteClasses::digit_bound);
    };
    return {bits_of32(text, stops), ~bits_of32(text, digits)};
  }
  static uint32_t equal_bits(const char* left, const char* right) { return equal_bits32(left, right); }

  template <auto method, class Object, class... Arguments>
  [[gnu::noinline]] static auto run(Object* object, Arguments... arguments) {
    return (object->*method)(arguments...);
  }
};

#if defined(__x86_64__)
struct WideVectors {
  static bool are_available() {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
  }

  [[gnu::target("avx2")]] static ByteClasses classify(const char* text) {
    const __m256i bytes = load(text);
    const __m256i flipped = bytes ^ _mm256_set1_epi8(ByteClasses::stop_flip);
    const __m256i shifted = _mm256_add_epi8(bytes, _mm256_set1_epi8(ByteClasses::digit_shift));
    return {bits(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('\\')) |
                 _mm256_cmpgt_epi8(flipped, _mm256_set1_epi8(ByteClasses::stop_bound))),
            bits(_mm256_cmpgt_epi8(_mm256_set1_epi8(ByteClasses::digit_bound + 1), shifted))};
  }
  [[gnu::target("avx2")]] static uint32_t equal_bits(const char* left, const char* right) {
    return bits(_mm256_cmpeq_epi8(load(left), load(right)));
  }

  template <auto method, class Object, class... Arguments>
  [[gnu::target("avx2,bmi,bmi2"), gnu::noinline, gnu::flatten]] static auto run(Object* object,
                                                                                Arguments... arguments) {
    return (object->*method)(arguments...);
  }

 private:
  [[gnu::target("avx2")]] static __m256i load(const char* bytes) {
    return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes));
  }
  [[gnu::target("avx2")]] static uint32_t bits(__m256i bytes) {
    return static_cast<uint32_t>(_mm256_movemask_epi8(bytes));
  }
};
#else
struct WideVectors : PortableVectors {
  static bool are_available() { return false; }
};
#endif

}  // namespace distributary
