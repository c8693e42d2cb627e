// Where chunks come from.
//
// Threads: called serially, though not always from the same thread.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/stage/chunk.h"

namespace distributary {

enum class InputFormat : uint8_t { singer, jsonl, json };
inline const std::vector<std::string> input_format_names{"singer", "jsonl", "json"};

class InputFiles;

class Source {
 public:
  // next() returns within about this long, with an empty chunk if need be, so that a slow pipe holds nothing up.
  static constexpr std::chrono::milliseconds patience{40};

  virtual ~Source() = default;

  // Fills in an empty chunk, or returns false at the end. A thrown Error ends the run after all earlier chunks.
  virtual bool next(Chunk& chunk) = 0;
  // The sum of every chunk's input_bytes, when that is known beforehand.
  [[nodiscard]] virtual std::optional<uint64_t> total_bytes() const = 0;
  // The paths that folders and globs hold but do not stand for, such as a writer's markers.
  [[nodiscard]] virtual std::vector<std::string> left_out() const { return {}; }
  // Null unless it can be read in any other way than from start to end.
  [[nodiscard]] virtual const InputFiles* files() const { return nullptr; }
  // A source of the files that a BATCH message lists.
  [[nodiscard]] virtual std::unique_ptr<Source> open_batch(const std::vector<std::string>& paths) const = 0;
};

}  // namespace distributary
