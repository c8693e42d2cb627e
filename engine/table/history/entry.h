// What a destination's history is made of. This is a stored format: a change needs a new `history_format`.
//
// An input is a text, which may grow. A file is where one was seen. A segment is a part of one, as one load read it.
// Each kind is numbered from 0 in the order of the entries.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/stage/input_files.h"
#include "engine/stage/text_counts.h"
#include "engine/table/history/number_set.h"
#include "engine/table/history/text_outline.h"

namespace distributary {

inline constexpr uint32_t history_format = 2;  // In the first, each table listed its own inputs.
inline constexpr uint64_t nowhere = UINT64_MAX;

// An input's number; or, past 32 bits, what a run calls a new input until the history has given it one.
using InputId = uint64_t;
[[nodiscard]] inline bool is_provisional(InputId input) { return input > UINT32_MAX; }

struct FedTable {
  std::string stream;
  bool has_key = false;

  void fields(auto& visit) { visit(stream, has_key); }
};

// A SCHEMA or a STATE. It stands until the next of its type and stream.
struct StandingMessage {
  static constexpr size_t longest_state = size_t{16} << 10;

  bool is_state = false;
  std::string stream;
  std::string text;  // Of a STATE only the value, and nothing if that is too long to keep.

  void fields(auto& visit) { visit(is_state, stream, text); }
};

struct InputText {
  InputId input = 0;
  TextPoint end = {};  // Of the last message that any load has read.
  TextOutline outline;
  std::vector<uint32_t> inherited = {};  // Segments from the first format, which knew no inputs.
  uint64_t copied_to = 0;                // The text before this is another input's, and is never loaded.
  uint64_t migrated_to = 0;              // The text before this arrived before the history began.

  void fields(auto& visit) { visit(input, end, outline, inherited, copied_to, migrated_to); }
};

struct SeenFile {
  InputId input = 0;
  std::string path;
  FileStamp stamp;
  std::optional<TextPoint> end;  // Unset unless all its text is known, and is the input's.
  bool has_moved = false;        // The input has left the path where it was seen last.

  void fields(auto& visit) { visit(input, path, stamp, end, has_moved); }
};

// Where the lines start that a load read and did not take: rejected ones, and withheld versions.
struct Gaps {
  static constexpr size_t most_listed = 1000;  // For each input.

  std::vector<uint64_t> listed = {};
  // There may be more from here on, but none where an earlier segment of the input has listed one.
  uint64_t unlisted_from = nowhere;

  [[nodiscard]] bool lists(uint64_t position) const { return std::ranges::binary_search(listed, position); }
  bool operator==(const Gaps&) const = default;
  void fields(auto& visit) { visit(listed, unlisted_from); }
};

struct Segment {
  InputId input = 0;
  uint64_t from = 0;
  TextPoint to = {};
  uint64_t lines = 0;     // That end before `to`.
  NumberSet tables = {};  // Those that it feeds.
  Gaps gaps = {};
  // It takes the place of another for one table, which refused some of its rows. They are among its gaps.
  bool is_substitute = false;
  // What stands in for it when it is skipped.
  TextCounts counts = {};
  NumberSet unversioned = {};  // The tables for which it has rows without a version.
  std::vector<int64_t> activated_versions = {};
  std::vector<uint32_t> messages = {};
  std::vector<InputId> batch_inputs = {};  // That its BATCH messages list.

  [[nodiscard]] Range range() const { return {from, to.bytes}; }
  [[nodiscard]] bool has_unlisted_gaps() const { return gaps.unlisted_from < to.bytes; }
  bool operator==(const Segment&) const = default;
  void fields(auto& visit) {
    visit(input, from, to, lines, tables, gaps, is_substitute, counts, unversioned, activated_versions, messages,
          batch_inputs);
  }
};

// A mark of the first format: see migration.h.
struct OldMark {
  uint64_t bytes = 0;
  uint64_t hash = 0;
  uint64_t head = 0;
  std::string load_id;
  std::string gaps;

  auto operator<=>(const OldMark&) const = default;
  void fields(auto& visit) { visit(bytes, hash, head, load_id, gaps); }
};

enum class LoadOutcome : uint8_t {
  unfinished,
  finished,
  bad_settings,  // They did not fit the input, which only reading all of it again can show again.
};

// What one load has to add, ahead of the commits that rest on it.
struct HistoryEntry {
  uint64_t load = 0;    // Random. That of the first entry is the history's id.
  uint64_t time = 0;    // In seconds since 1970.
  uint64_t stages = 0;  // The fingerprint of what turned the text into rows.
  LoadOutcome outcome = LoadOutcome::unfinished;

  std::vector<FedTable> tables = {};  // New ones, and those whose key has come or gone.
  std::vector<StandingMessage> messages = {};
  std::vector<InputText> inputs = {};  // New ones, and those that have grown.
  std::vector<SeenFile> files = {};
  std::vector<Segment> segments = {};
  std::vector<OldMark> old_marks = {};  // If there are any, each segment stands for one.
  NumberSet finished_inputs = {};

  void fields(auto& visit) {
    visit(load, time, stages, outcome, tables, messages, inputs, files, segments, old_marks, finished_inputs);
  }
};

}  // namespace distributary
