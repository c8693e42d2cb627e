// What some segments of one input say about each line of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/table/history/history.h"

namespace distributary {

class Coverage {
 public:
  enum class State : uint8_t {
    lacking,
    taken,
    in_doubt,  // It may be a gap that is not listed.
  };

  Coverage() = default;
  explicit Coverage(std::vector<const KnownSegment*> segments);

  [[nodiscard]] bool has_doubt() const;
  // It is quick for positions that come in order.
  [[nodiscard]] State at(uint64_t position);
  // Whether nothing is lacking that the segment took.
  [[nodiscard]] bool includes(const Segment& segment);

 private:
  void move_to(uint64_t position);

  std::vector<const KnownSegment*> segments_;  // By where they start.
  size_t started_ = 0;
  std::vector<const KnownSegment*> here_;  // By number.
  Range steady_{0, 0};                     // Where `here_` holds.
};

}  // namespace distributary
