// The version of a Singer record or an ACTIVATE_VERSION.
#pragma once

#include <charconv>
#include <cstdint>

#include "engine/json/row.h"

namespace distributary {

inline constexpr int64_t no_version = INT64_MIN;

// Of a message's member, which may be absent. Some taps quote it.
inline int64_t version_of(const Cell* member) {
  int64_t version = no_version;
  if (member == nullptr || is_container(member->kind)) return version;
  const size_t quotes = member->kind == Kind::string ? 1 : 0;
  std::from_chars(member->text + quotes, member->text + member->size - quotes, version);
  return version;
}

// What a time between 1973 and 2286 is multiplied by to give nanoseconds, going by its size; zero for other numbers.
constexpr int64_t nanos_in_unit_of(int64_t version) {
  constexpr int64_t first_second = 100'000'000;
  constexpr int64_t last_second = 9'999'999'999;
  for (int64_t nanos = 1'000'000'000; nanos != 0; nanos /= 1000, version /= 1000) {
    if (version >= first_second && version <= last_second) return nanos;
  }
  return 0;
}

// Most versions are the time of their sync, but some taps count seconds and others milliseconds.
constexpr bool is_older(int64_t version, int64_t other) {
  const auto rank = [](int64_t number) {
    const int64_t nanos = nanos_in_unit_of(number);
    return static_cast<__int128_t>(number) * (nanos != 0 ? nanos : 1);
  };
  return rank(version) < rank(other);
}

}  // namespace distributary
