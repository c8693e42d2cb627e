// What a run has read, in the run's own numbers, and what the history has made of it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/table/history/plan_step.h"

namespace distributary {

// What a run calls a segment. Zero for text that the history is not to know of, which is never skipped.
using SegmentId = uint64_t;

struct MetTable {
  std::string stream;
  bool is_declared = false;
  std::optional<bool> has_key = {};  // Unset until a record has decided it.

  void fields(auto& visit) { visit(stream, is_declared, has_key); }
};

struct ReadSegment {
  SegmentId id = 0;
  bool has_input = true;
  bool is_repeat = false;  // As in PlanStep.
  bool follows_closed_gap = false;
  Precedence precedence = {};
  Segment segment = {};  // Its tables are those of the findings, and its messages are these:
  std::vector<StandingMessage> messages = {};

  void fields(auto& visit) { visit(id, has_input, is_repeat, follows_closed_gap, precedence, segment, messages); }
};

struct Findings {
  std::vector<MetTable> tables;
  std::vector<InputText> inputs;
  std::vector<SeenFile> files;
  std::vector<ReadSegment> segments;
  std::vector<InputId> met;

  void fields(auto& visit) { visit(tables, inputs, files, segments, met); }
};

struct RecordedSegment {
  std::optional<uint32_t> number = {};  // Unset for a repeat, of which no table takes anything.
  std::optional<uint32_t> input = {};
  uint64_t from = 0;
  uint64_t to = 0;
  bool follows_closed_gap = false;
  Precedence precedence = {};

  void fields(auto& visit) { visit(number, input, from, to, follows_closed_gap, precedence); }
};

using RecordedSegments = std::map<SegmentId, RecordedSegment>;

}  // namespace distributary
