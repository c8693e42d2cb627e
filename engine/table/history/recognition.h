// What one of a run's files counts as.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "distributary/error.h"
#include "engine/table/history/entry.h"

namespace distributary {

enum class Verdict : uint8_t {
  open,
  pipe,
  named_twice,
  // A known input.
  unchanged,
  in_place,
  moved,
  skipped_copy,
  // A new input.
  fresh,
  migrated,
  snapshot,
  small_repeat,
  loaded_copy,
  loaded_edit,
  // Nothing of it is loaded.
  emptied,
  skipped_edit,
  stops_run,
};

struct Recognition {
  StampedFile file;
  Verdict verdict = Verdict::open;
  std::optional<InputId> input = {};
  std::optional<TextPoint> end = {};  // Of its text, if that is known.
  std::string other = {};             // The path of the input that it repeats.
  bool has_moved = false;
  bool has_record = true;
  std::vector<uint32_t> inherited = {};  // These three are as in InputText.
  uint64_t copied_to = 0;
  uint64_t migrated_to = 0;
  // Why the run stops before it, or why it is skipped. With `unless_keyed`, the run stops only if that new input has
  // turned out to feed a table without a key.
  std::optional<Problem> problem = {};
  std::optional<InputId> unless_keyed = {};
};

}  // namespace distributary
