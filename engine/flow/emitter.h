// The schema emitter: the one serial node that sees every finished chunk, in input order.
//
// It gives each stream its SCHEMA before the first message that needs it, and again only after a change. It works from
// a chunk's runs and events alone: it neither parses nor copies records.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/flow/activations.h"
#include "engine/flow/job.h"
#include "engine/flow/name_claims.h"
#include "engine/flow/reject_file.h"
#include "engine/flow/run_state.h"

namespace distributary {

class Emitter {
 public:
  Emitter(RunState& state, const RunControls& controls, Summary& summary);

  // Looks for faults that only show in input order, such as a clash of names. Writes nothing.
  [[nodiscard]] std::optional<Failure> check(const Chunk& chunk);
  // Writes the chunk, and then throws its failure if it has one.
  void emit(Chunk& chunk);

  // They have shown, in their own run, that the input has what the settings name.
  [[nodiscard]] bool has_skipped_records() const { return has_skipped_records_; }
  [[nodiscard]] std::string owed_activations() const { return activations_.owed(); }
  void send_deferred_activations() { activations_.finish(); }
  // Completes the summary, gives the warnings and saves what stages remember. Call it after a failure too.
  void close(const std::vector<uint64_t>& records_by_stream_id);

 private:
  template <class OnRun, class OnEvent>
  void in_input_order(const ChunkResults& results, const OnRun& on_run, const OnEvent& on_event) const;
  void admit(const Stream& stream);
  void count(Chunk& chunk);
  void count_skipped(const Chunk& chunk);
  void declare(const Stream& stream);
  void act_on(const Chunk& chunk, const Event& event);
  void note(const Notice& notice, uint64_t count, const std::string& place);
  void note(const Misfits::Count& misfit, const std::string& place);
  void on_withheld(const std::string& source, bool merged);
  void warn_once(const Problem& problem);
  void save(bool now);

  RunState& state_;
  const RunControls& controls_;
  Summary& summary_;
  Sink& sink_;
  std::vector<Deriver*> derivers_;
  NameClaims names_;
  Activations activations_;
  std::shared_ptr<RejectFile> rejects_;
  std::vector<bool> admitted_;  // By stream id.
  std::vector<uint32_t> ids_in_order_;
  std::map<std::string, Problem> first_places_;                     // By the notice's name.
  std::vector<std::pair<Problem, const uint64_t*>> first_misfits_;  // Each with its column's count.
  std::optional<Problem> first_rejection_;
  std::set<std::string> warned_;
  bool in_precedent_ = false;
  bool has_skipped_records_ = state_.job.has_skipped_records;
};

}  // namespace distributary
