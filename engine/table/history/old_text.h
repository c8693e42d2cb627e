// Cuts the known text of a run's inputs into parts, and tells which of them must be read again.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "engine/stage/load_rules.h"
#include "engine/table/history/recognition.h"
#include "engine/table/history/table_states.h"

namespace distributary {

// In rising order of what is done.
enum class Need : uint8_t {
  none,
  versions,      // A sync in it is not settled.
  settings,      // They did not fit the input in the last run.
  gaps,          // It has lines that were rejected.
  table,         // Some table lacks it.
  other_stages,  // These stages have not read it.
  new_text,
};

struct TextPart {
  const Recognition* file;
  Need need = Need::new_text;
  const KnownSegment* segment = nullptr;  // In which these stages read it last.
  TextPoint from = {};
  uint64_t lines = 0;                // That end before `from`.
  std::optional<TextPoint> to = {};  // Unset for the end of the file.
  uint32_t arrival = 0;
};

class OldText {
 public:
  OldText(const History& history, TableStates& tables, const LoadRules& rules)
      : history_(history), tables_(tables), rules_(rules) {}

  // Each file must hold a known input. The parts come in order of arrival.
  [[nodiscard]] std::vector<TextPart> parts_of(const std::vector<const Recognition*>& files, const InputFiles& source);
  // The segments in which these stages last read the input, from its start on.
  [[nodiscard]] const std::vector<const KnownSegment*>& last_reading(InputId input);

 private:
  void add_parts(const Recognition& file, std::vector<TextPart>& parts);
  void find_needs(const std::vector<TextPart>& parts);
  void find_lacking(uint32_t table, const NumberSet& segments);
  void find_waiting(uint32_t table, int64_t version);
  [[nodiscard]] Need need_of(const KnownSegment& segment);
  [[nodiscard]] bool has_doubt(const KnownSegment& segment);

  const History& history_;
  TableStates& tables_;
  const LoadRules& rules_;
  std::unordered_map<InputId, std::vector<const KnownSegment*>> last_readings_;
  std::unordered_map<uint32_t, Need> needs_;  // By segment.
  // A keyed table that takes old rows must take all later ones again. These two are arrivals.
  std::map<uint32_t, uint32_t> redo_after_;
  std::optional<uint32_t> redo_all_after_;
  std::vector<NumberSet::Span> unsettled_syncs_;
  std::optional<std::map<int64_t, uint32_t>> first_activations_;
};

}  // namespace distributary
