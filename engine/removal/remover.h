// Takes the removed members out of one stream's records, and tells the audit of them and of their look-alikes.
//
// For each record, call start(), then sift what is to be written, then finish().
//
// Threads: it belongs to one worker.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/base/unicode.h"
#include "engine/removal/removal_plans.h"
#include "engine/stage/record.h"

namespace distributary {

class Remover {
 public:
  // `output` is the stream as the stage would pass it on if it removed nothing. Its schema is pruned.
  Remover(RemovalPlans& plans, RemovalChoice choice, const Stream& input, Stream& output);

  // The stream's SCHEMA has arrived.
  void declare(Record& record) { start_epoch(record); }

  void start(Record& record) {
    plans_.watch_new_fields();
    suspects_.clear();
    if (filter_.spares_key_of_events()) [[unlikely]]
      is_event_ = is_event(record.row);
    if (epoch_ != record.epoch) [[unlikely]]
      start_epoch(record);
  }
  void finish(Record& record) {
    if (!suspects_.empty()) [[unlikely]]
      report_suspects(record);
  }

  // For a top-level member. Unless this is true, sift() would leave it as it is.
  [[nodiscard]] bool concerns(const Cell& member) const {
    return is_watched(member) || (opens_any_text_ && may_hold_json(member));
  }
  // Moves what stays of `value` to `out`, which is not after it. Returns the end of that.
  Cell* sift(const Cell* value, Cell* out, Record& record);
  void sift_row(Record& record);
  // For Fields that the stage has made since start().
  void watch_new_fields() { plans_.watch_new_fields(); }
  // For what is not written anyway, but may show that a removal is spelt right.
  void observe(const Cell& container, Record& record) {
    if (!is_settled_) note_matches_within(container, record);
  }

 private:
  using Verdict = MemberFilter::Verdict;

  struct Watch {
    Evidence* evidence;  // Null for a removal that is trusted.
    uint64_t reported_in_epoch = 0;
  };

  static bool may_hold_json(const Cell& cell) { return cell.kind == Kind::string && is_in("{[ \\", cell.text[1]); }

  static bool is_event(const Row& row);

  void start_epoch(Record& record);
  // True once in an epoch, and never after the audit has heard enough.
  bool must_report(uint32_t removal);
  void note_matches(const Verdict& verdict, Record& record);
  void note_matches_within(const Cell& container, Record& record);
  void report_suspects(Record& record);
  Cell* sift_container(const Cell* in, Cell* out, Record& record);
  void sift_text(Cell& text, Record& record);

  RemovalPlans& plans_;
  MemberFilter& filter_;
  std::vector<Watch> watches_;  // One for each of the filter's removals.
  std::vector<const Verdict*> suspects_;
  uint64_t epoch_ = 0;
  uint64_t edits_ = 0;
  bool is_settled_ = false;
  bool is_event_ = false;
  bool opens_any_text_ = false;  // An earlier flatten may have turned objects and arrays into text.
};

}  // namespace distributary
