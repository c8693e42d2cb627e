// What some text adds to a run's counts. A run that skips the text adds them all the same.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

namespace distributary {

struct TextCounts {
  // The records that reached each stage which numbers them, by the stage's ledger and the stream.
  using Ordinals = std::map<std::pair<uint32_t, std::string>, uint64_t>;

  uint64_t written = 0;
  uint64_t filtered = 0;
  Ordinals ordinals = {};

  void add(const TextCounts& more) {
    written += more.written;
    filtered += more.filtered;
    for (const auto& [stream, count] : more.ordinals) ordinals[stream] += count;
  }
  bool operator==(const TextCounts&) const = default;
  void fields(auto& visit) { visit(written, filtered, ordinals); }
};

}  // namespace distributary
