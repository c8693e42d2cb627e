// Decides whether a look-alike stops the run. It does, unless what the removal names has been met: in a SCHEMA, in this
// record or an earlier one, or by an earlier load.
//
// Threads: workers ask for evidence and make checkpoints. Those run serially and in input order, and do all the rest.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "engine/removal/removal.h"
#include "engine/stage/chunk.h"
#include "engine/stage/sink.h"

namespace distributary {

struct Miss;

// What is known of one removal in one stream.
struct Evidence {
  const Removal* removal = nullptr;
  std::string stream;
  std::string source;
  std::atomic<bool> is_settled = false;  // Nothing that the stream brings can stop the run any more.
};

class RemovalAudit {
 public:
  // Completes "if that member may be stored, ...".
  using HowToKeep = std::function<std::string(const std::string& stream, const std::string& path)>;

  explicit RemovalAudit(HowToKeep how_to_keep) : how_to_keep_(std::move(how_to_keep)) {}

  std::vector<std::string> stage_streams;

  Evidence& evidence(const Removal& removal, const Stream& stream, bool is_applied);
  // They are not tried on some stream, so that they match nothing is no sign of a mistake.
  void excuse(const std::vector<const Removal*>& removals);
  [[nodiscard]] bool has_had_record() const { return had_record_.load(std::memory_order_relaxed); }

  [[nodiscard]] Checkpoint on_record();
  // The stream has what the removal names.
  [[nodiscard]] Checkpoint on_match(Evidence& evidence, Sink& sink);
  // `table` is the stream's name at the sink, if that is known.
  [[nodiscard]] Checkpoint on_look_alike(Evidence& evidence, Sink& sink, std::string path,
                                         std::optional<std::string> table);
  // The stream has what a removal names that does not apply to it.
  [[nodiscard]] Checkpoint on_miss(Evidence& evidence, Sink& sink, const Miss& miss, std::string path);

  // For those that matched nothing.
  [[nodiscard]] std::vector<Problem> warnings(const std::deque<Removal>& removals) const;

 private:
  using Proofs = std::set<std::pair<const Removal*, std::string>>;

  void settle(Evidence& evidence, Sink& sink);
  [[nodiscard]] Problem explain(const Evidence& evidence, const Miss& miss, const std::string& path) const;

  HowToKeep how_to_keep_;
  std::mutex mutex_;
  std::map<std::tuple<const Removal*, std::string, std::string, bool>, Evidence> evidence_;
  std::set<const Removal*> excused_;
  std::atomic<bool> had_record_ = false;
  Proofs in_source_;
  Proofs under_name_;  // By the stream's name as the settings give it.
};

}  // namespace distributary
