// What built-in functions need beside their arguments. One for each worker.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "stages/map/python/heap.h"

namespace distributary::python {

// SplitMix64: any number seeds it well, and seeding costs nothing.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t next() {
    uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
  }
  uint64_t below(uint64_t bound) { return static_cast<uint64_t>(static_cast<__uint128_t>(next()) * bound >> 64); }

 private:
  uint64_t state_;
};

class JsonLoader;
class Digests;

struct Runtime {
  Heap* heap = nullptr;
  FieldTable* fields = nullptr;

  // Gives the seed of the current record. It is only asked when a random value is needed.
  std::function<uint64_t()> record_seed = [] { return uint64_t{0}; };
  std::optional<Random> own_random = {};
  std::optional<Random> fake_seeded_by_hand = {};

  Random& random() { return own_random ? *own_random : own_random.emplace(record_seed()); }
  Random& fake_random() { return fake_seeded_by_hand ? *fake_seeded_by_hand : random(); }

  // Made on first use.
  std::shared_ptr<JsonLoader> loader = {};
  std::shared_ptr<Digests> digests = {};
};

}  // namespace distributary::python
