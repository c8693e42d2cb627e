// One thing that a run does with its inputs. Each chunk names the step that it comes of.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "distributary/error.h"
#include "engine/table/history/entry.h"

namespace distributary {

// What later text, and the summary, need of text that is not read.
struct SkippedText {
  TextCounts counts = {};
  uint64_t stored_bytes = 0;
  std::string state = {};  // The value of its last STATE.
  std::vector<std::string> streams = {};
  std::vector<std::string> unversioned = {};  // Those of them that had rows without a version.

  void fields(auto& visit) { visit(counts, stored_bytes, state, streams, unversioned); }
};

// Where some text stands among the old text of a run.
struct Precedence {
  uint32_t order = 0;
  uint64_t old_to = 0;  // Rows from here on are new.

  void fields(auto& visit) { visit(order, old_to); }
};

struct PlanStep {
  enum class Kind : uint8_t {
    read,
    skip,
    stop,
    pause,  // Until all earlier steps have been worked through.
  };

  Kind kind = Kind::skip;
  std::string schemas = {};          // Messages of skipped text, which come first.
  std::vector<InputId> inputs = {};  // Of which it reads or skips some.
  std::vector<SeenFile> seen = {};   // For the history: files that need not be read.
  SkippedText skipped = {};

  StampedFile file = {};
  std::optional<InputText> input = {};    // Unset if the history is not to know of it.
  std::optional<SeenFile> own_file = {};  // Set if the history does not yet know all of the file.
  bool is_file_recorded = false;
  TextPoint from = {};
  uint64_t lines = 0;  // That end before `from`.
  uint64_t to = nowhere;
  bool is_last_of_file = true;
  // The text must pass through these.
  std::vector<TextPoint> checks = {};
  std::vector<OldMark> old_checks = {};

  Precedence precedence = {};
  // Every table has it. It is read for its gaps or its versions, and is recorded only if a gap closes.
  bool is_repeat = false;
  std::vector<uint64_t> known_gaps = {};
  std::vector<uint64_t> open_gaps = {};

  // As in Recognition.
  struct Stop {
    Problem problem;

    void fields(auto& visit) { visit(problem.cause, problem.remedy, problem.place); }
  } stop = {};
  std::optional<InputId> unless_keyed = {};

  void fields(auto& visit) {
    visit(kind, schemas, inputs, seen, skipped, file, input, own_file, is_file_recorded, from, lines, to,
          is_last_of_file, checks, old_checks, precedence, is_repeat, known_gaps, open_gaps, stop, unless_keyed);
  }
};

// What the emitter tells the source, which is ahead of it.
struct ReadingSigns {
  std::atomic<uint64_t> pauses_passed = 0;
  // A line that was rejected before has been taken. Keyed tables must then have all later rows again.
  std::atomic<bool> has_closed_gap = false;
};

// The segments of a run's old text, each with its Precedence::order, in that order.
using RedoOrder = std::vector<std::pair<uint32_t, uint32_t>>;

}  // namespace distributary
