// What a run reads of its files, and in which order: first the text that earlier loads have read, as it arrived, and
// then the new. So the tables end as a fresh load in order of arrival would leave them.
//
// Threads: any. It takes the history's lock.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "engine/table/history/old_text.h"
#include "engine/table/history/plan_step.h"
#include "engine/table/history/recognizer.h"

namespace distributary {

// What the plan of a run shares with those of its BATCH messages.
class Planning {
 public:
  // For `part`, see Recognizer. Without signs, a plan reads all that might turn out to be needed.
  Planning(OpenHistory& the_history, LoadRules the_rules, ReadingSigns* the_signs, uint32_t part = 0)
      : history(the_history), rules(std::move(the_rules)), signs(the_signs), tables(history), part_(part) {}

  OpenHistory& history;
  const LoadRules rules;
  ReadingSigns* const signs;
  TableStates tables;
  // So that the steps are the same whatever has been committed. The commits skip what the tables have.
  bool reads_whole_files = rules.takes_all();

  // This opens the history, for which a run of pipes has no use.
  Recognizer& recognizer();
  OldText& old_text();

 private:
  uint32_t part_;
  std::optional<Recognizer> recognizer_;
  std::optional<OldText> old_text_;
};

class Plan {
 public:
  // `files` must outlive it.
  Plan(Planning& planning, const InputFiles& files);

  [[nodiscard]] std::optional<PlanStep> next();
  [[nodiscard]] RedoOrder redo_order() const;
  [[nodiscard]] const std::vector<const Recognition*>& files() const { return files_; }
  [[nodiscard]] const std::vector<TextPart>& parts() const { return parts_; }

 private:
  // The messages that stand after some segments, in the order in which they first came.
  struct Standing {
    std::vector<uint32_t> messages;
    size_t arrivals = 0;  // Of one input, that have been added.

    void add(const History& history, const Segment& segment);
  };

  void order_parts(const InputFiles& files);
  [[nodiscard]] bool holds_input(const Recognition& file) const;
  [[nodiscard]] const KnownInput* known_input(const Recognition& file) const;
  [[nodiscard]] bool is_skipped(const TextPart& part) const;
  [[nodiscard]] PlanStep skip_step();
  [[nodiscard]] PlanStep read_step();
  void add_gaps(std::span<const TextPart> parts, const KnownInput* known, PlanStep& step);
  void add_known_start(const KnownInput& input, bool is_pipe, PlanStep& step);
  [[nodiscard]] std::string schemas_of(const Standing& standing) const;

  Planning& planning_;
  const History* history_ = nullptr;  // Null if all the files are pipes without a load id.
  std::deque<Recognition> pipes_;
  std::vector<const Recognition*> files_;
  std::vector<TextPart> parts_;
  std::unordered_map<const Recognition*, size_t> last_parts_;
  std::vector<SeenFile> seen_;
  std::unordered_multimap<InputId, SeenFile> seen_of_new_inputs_;
  uint64_t unread_bytes_ = 0;  // Of files that have no part.
  std::unordered_map<InputId, Standing> own_messages_;
  size_t next_ = 0;
  bool has_started_ = false;
  bool may_close_gap_ = false;
  bool has_closed_gap_ = false;
};

}  // namespace distributary
