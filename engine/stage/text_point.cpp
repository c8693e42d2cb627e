#include "engine/stage/text_point.h"

#include <isa-l/crc64.h>

#include <array>

namespace distributary {
namespace {

// Polynomials over two elements, modulo ECMA-182's, with the lowest power in the highest bit.
constexpr uint64_t crc_product(uint64_t left, uint64_t right) {
  constexpr uint64_t modulus = 0xC96C'5795'D787'0F42;
  uint64_t product = 0;
  for (; left != 0; left <<= 1) {
    product ^= right * (left >> 63);
    right = (right >> 1) ^ (modulus * (right & 1));
  }
  return product;
}

// What 1, 2, 4... more bytes multiply a CRC by.
constexpr std::array<uint64_t, 64> crc_shifts = [] {
  std::array<uint64_t, 64> shifts{uint64_t{1} << (63 - 8)};
  for (size_t bit = 1; bit < shifts.size(); ++bit) shifts[bit] = crc_product(shifts[bit - 1], shifts[bit - 1]);
  return shifts;
}();

}  // namespace

TextPoint TextPoint::after(std::string_view text) const {
  if (text.empty()) return *this;
  return {bytes + text.size(), crc64_ecma_refl(hash, reinterpret_cast<const unsigned char*>(text.data()), text.size())};
}

TextPoint TextPoint::after(const TextPoint& part) const {
  uint64_t shifted = hash;
  for (size_t bit = 0; shifted != 0 && bit < crc_shifts.size(); ++bit) {
    if ((part.bytes >> bit & 1) != 0) shifted = crc_product(crc_shifts[bit], shifted);
  }
  return {bytes + part.bytes, shifted ^ part.hash};
}

}  // namespace distributary
