// The scanner's commonest tests, on 32 bytes: in a form for every processor, and in one for AVX2, which needs half
// the instructions. Each form's run() compiles a function for its instructions.
#pragma once

#include <array>
#include <cstdint>

#include "engine/json/vector16.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace distributary {

// Flipping these bits makes the quote and the control characters, and only those, greater than the bound when signed.
inline constexpr char stop_flip = 0x7D;
inline constexpr char stop_bound = 0x5E;
// Adding this does the same for the digits.
inline constexpr char digit_shift = 127 - '9';
inline constexpr char digit_bound = 127 - 10;

// In each, bit i is about byte i.
struct PortableVectors {
  // Quotes, backslashes and control characters.
  static uint32_t string_stops(const char* text) {
    return bits_of32(text,
                     [](Vector16 bytes) { return (bytes == '\\') | signed_above(bytes ^ stop_flip, stop_bound); });
  }
  static uint32_t digits(const char* text) {
    return bits_of32(text, [](Vector16 bytes) { return signed_above(bytes + digit_shift, digit_bound); });
  }
  static uint32_t equal_bits(const char* left, const char* right) { return equal_bits32(left, right); }

  template <auto method, class Object, class... Arguments>
  [[gnu::noinline]] static auto run(Object* object, Arguments... arguments) {
    return (object->*method)(arguments...);
  }
};

#if defined(__x86_64__)
struct WideVectors {
  static bool are_available() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi"); }

  [[gnu::target("avx2,bmi")]] static uint32_t string_stops(const char* text) {
    const __m256i bytes = load(text);
    const Constants& all = constants();
    return bits(_mm256_cmpeq_epi8(bytes, load(all.backslashes.data())) |
                _mm256_cmpgt_epi8(bytes ^ load(all.stop_flips.data()), load(all.stop_bounds.data())));
  }
  [[gnu::target("avx2,bmi")]] static uint32_t digits(const char* text) {
    const Constants& all = constants();
    return bits(
        _mm256_cmpgt_epi8(_mm256_add_epi8(load(text), load(all.digit_shifts.data())), load(all.digit_bounds.data())));
  }
  [[gnu::target("avx2,bmi")]] static uint32_t equal_bits(const char* left, const char* right) {
    return bits(_mm256_cmpeq_epi8(load(left), load(right)));
  }

  template <auto method, class Object, class... Arguments>
  [[gnu::target("avx2,bmi"), gnu::noinline, gnu::flatten]] static auto run(Object* object, Arguments... arguments) {
    return (object->*method)(arguments...);
  }

 private:
  using Bytes = std::array<char, 32>;

  struct alignas(32) Constants {
    Bytes backslashes, stop_flips, stop_bounds, digit_shifts, digit_bounds;
  };

  // Hidden from the optimiser: GCC would build each from a scalar at each use, with three instructions.
  static const Constants& constants() {
    constexpr auto all = [](char byte) {
      Bytes bytes;
      bytes.fill(byte);
      return bytes;
    };
    static constexpr Constants known{all('\\'), all(stop_flip), all(stop_bound), all(digit_shift), all(digit_bound)};
    const Constants* hidden = &known;
    asm("" : "+r"(hidden));
    return *hidden;
  }
  [[gnu::target("avx2,bmi")]] static __m256i load(const char* bytes) {
    return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes));
  }
  [[gnu::target("avx2,bmi")]] static uint32_t bits(__m256i comparison) {
    return static_cast<uint32_t>(_mm256_movemask_epi8(comparison));
  }
};
#else
struct WideVectors : PortableVectors {
  static bool are_available() { return false; }
};
#endif

}  // namespace distributary
