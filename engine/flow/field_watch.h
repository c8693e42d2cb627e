// Catches a field that a stage reads and no stream has, which is nearly always a typing mistake.
//
// That is only certain at the end of the input. When the stage names a single stream, and that stream's SCHEMA declares
// a very similar field instead, the first record without the field is proof enough.
//
// Threads: planners and steps call it at once; check() and finish() are the emitter's.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "engine/stage/stage.h"

namespace distributary {

class FieldWatch {
 public:
  FieldWatch(const PlacedStage& stage, Path path);

  // Notes what `schema` declares. Returns whether that shows that its records lack even the path's first step.
  bool rules_out(const Schema& schema);
  // A step that looks for the field in records, or null if there is nothing to learn from them.
  std::unique_ptr<Step> bind(const Schema& schema);

  void check(const Sighting& sighting);
  void finish() const;

 private:
  class Lookout;

  void note_miss(const std::vector<std::string>& other_paths);
  [[nodiscard]] Problem problem(const std::string& where, const std::vector<std::string>& other_paths) const;

  const PlacedStage& stage_;
  Path path_;
  bool names_one_stream_;
  std::atomic<bool> declared_ = false;
  std::atomic<bool> seen_ = false;  // In a record, by the emitter.
  bool missed_in_record_ = false;
  std::mutex mutex_;
  bool missed_ = false;
  std::set<std::string> other_paths_;
};

}  // namespace distributary
