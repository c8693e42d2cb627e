// What the entries of a history add up to.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/table/history/entry.h"

namespace distributary {

struct KnownSegment : Segment {
  uint32_t number;
  uint64_t load;
  uint64_t stages;  // Zero for one of the first format.
};

struct HistoryTable : FedTable {
  NumberSet fed_by = {};  // Segments.
};

inline constexpr uint32_t after_migration = uint32_t{1} << 31;

struct KnownInput : InputText {
  // The text that one segment was the first to read.
  struct Arrival {
    uint64_t end;
    uint32_t rank;  // In order of arrival: that segment's number, and after_migration unless the text is older.
    std::vector<uint32_t> segments;  // All that overlap it, that one first.
  };

  std::vector<Arrival> arrivals = {};
  const SeenFile* last_file = nullptr;
  bool has_unlisted_gaps = false;  // In some segment.
  bool is_finished = false;        // A load that had it among its inputs has ended well since it last changed.

  [[nodiscard]] const Arrival& arrival_at(uint64_t position) const;
  // Its own segments that overlap the range, in order.
  [[nodiscard]] std::vector<uint32_t> segments_in(Range range) const;
};

struct KnownLoad {
  uint64_t id;
  uint64_t time;
  LoadOutcome outcome = LoadOutcome::unfinished;
  uint64_t records = 0;
};

// References into it stay good as it grows.
class History {
 public:
  // False, for an entry that does not fit those before it; the history is then of no more use.
  [[nodiscard]] bool apply(HistoryEntry entry);

  uint64_t id = 0;  // Zero while it is empty.
  std::deque<HistoryTable> tables;
  std::deque<StandingMessage> messages;
  std::deque<KnownInput> inputs;
  std::deque<SeenFile> files;
  std::deque<KnownSegment> segments;
  std::vector<OldMark> old_marks;  // The first segments stand for these.
  std::set<uint32_t> inherited;    // Those of them that some input has taken over.
  std::vector<KnownLoad> loads;
  std::map<uint64_t, LoadOutcome> last_outcomes;  // By the stages.

  [[nodiscard]] std::optional<uint32_t> table_of(const std::string& stream) const;
  [[nodiscard]] std::optional<uint32_t> message_with(std::string_view text) const;
  [[nodiscard]] uint32_t arrival_of(const KnownSegment& segment) const {
    return inputs[segment.input].arrival_at(segment.from).rank;
  }
  // What was seen there last, unless it has moved away.
  [[nodiscard]] const SeenFile* file_at(std::string_view path) const;

 private:
  void note_load(const HistoryEntry& entry);
  [[nodiscard]] bool add(InputText text);
  [[nodiscard]] bool add(SeenFile file);
  [[nodiscard]] bool add(KnownSegment segment);

  std::unordered_map<std::string_view, uint32_t> tables_by_stream_;
  std::unordered_map<std::string_view, uint32_t> messages_by_text_;
  std::unordered_map<std::string_view, const SeenFile*> files_by_path_;
  std::unordered_map<uint64_t, size_t> loads_by_id_;
};

}  // namespace distributary
