// Follows a run's chunks through the steps of its plan, and cuts what was read into segments.
//
// Threads: the emitter's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/stage/chunk.h"
#include "engine/table/history/findings.h"
#include "engine/table/history/migration.h"

namespace distributary {

class InputTracker {
 public:
  // For `part`, see Recognizer.
  explicit InputTracker(uint32_t part = 0) : last_id_(SegmentId{part} << 32) {}

  ReadingSigns signs;
  InputFormat format = InputFormat::singer;
  std::vector<MetTable> tables;  // The caller's to keep.
  std::set<InputId> unkeyed;     // The inputs that have had a row for a table without a key.

  // Call it first, for every chunk.
  void enter(const Chunk& chunk);
  // `gaps` are positions in the chunk's text, in order, and `state` is the value of its last STATE. Returns the
  // position in the input that the chunk's first byte would have; it may wrap around.
  uint64_t read(const Chunk& chunk, std::span<const size_t> gaps, std::optional<std::string_view> state);
  // The chunk that was read last is of this one.
  [[nodiscard]] SegmentId segment() const { return current_; }
  void note_feeding(uint32_t table);
  void note_unversioned_row(uint32_t table);

  void finish_inputs();
  // Ends the open segments.
  [[nodiscard]] Findings take();

 private:
  // A point in the text, and what has been learnt up to there.
  struct Progress {
    TextPoint point;
    uint64_t lines;
    TextOutline outline;
  };
  struct OpenSegment : ReadSegment {
    std::vector<uint32_t> fed = {};
    std::vector<uint32_t> unversioned = {};
    std::unordered_map<std::string, size_t> schemas = {};  // In `messages`, as is the next.
    std::optional<size_t> state = {};
  };
  // A BATCH's file lies on top of the input that named it.
  struct Reading {
    std::shared_ptr<const PlanStep> step;
    InputFormat format;
    Precedence precedence;
    Progress read;
    Progress reached;  // The end of the last message that is dealt with.
    uint64_t reported_to;
    bool is_file_reported;
    bool awaits_batch = false;
    size_t checks_passed = 0;
    size_t open_gaps_passed = 0;
    size_t gaps_listed = 0;
    uint64_t after_last_gap = 0;
    Gaps gaps = {};  // That no segment has yet.
    std::vector<InputId> batch_inputs = {};
    std::optional<OldPipeCheck> old_checks = {};
    std::unique_ptr<OpenSegment> open = {};
  };

  void start_reading(const Chunk& chunk);
  void finish_reading();
  void check(Reading& reading, std::string_view text) const;
  void note_gaps(Reading& reading, std::span<const size_t> gaps, uint64_t origin, uint64_t passed_to);
  static void note_messages(OpenSegment& open, const Chunk& chunk, std::optional<std::string_view> state);
  void report_segment(Reading& reading);
  void report_input(Reading& reading, bool has_ended);

  std::vector<Reading> readings_;
  SegmentId last_id_;
  SegmentId current_ = 0;
  Findings findings_;
};

// For a pipe that does not repeat what its load id stands for.
[[nodiscard]] Error other_text_for(const SeenFile& pipe, const std::string& name);

}  // namespace distributary
