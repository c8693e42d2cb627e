// The steps of a run that is spread over many processes. Whoever schedules them, as Spark does, moves only values.
//
// The driver plans what to read, and cuts that into parts. Every part is run, and the precedents that they find are
// condensed; this is repeated until there is no new one (see engine/spread/precedents.h). The parcels of that last
// round go to committers.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "distributary/pipeline.h"
#include "engine/base/options.h"
#include "engine/flow/job.h"
#include "engine/spread/part_sink.h"
#include "engine/table/loader.h"

namespace distributary {

struct Part {
  uint32_t number;
  bool is_last;
  std::vector<std::string> steps;  // Of the driver's plan, packed.
};

struct PartReport {
  Precedents precedents;
  Summary summary;
  std::string trace;
  std::string findings;  // Packed.
  std::vector<Problem> warnings;
  // It may come of a wrong guess at the precedents, so it is only the run's if no new ones are found.
  std::optional<Error> failure;
};

struct CommitReport {
  LoadReport tables;
  std::string rejects;  // Lines for the reject file.
  std::vector<Problem> warnings;
};

class Spread {
 public:
  // Throws if the pipeline cannot be spread.
  Spread(const Pipeline& pipeline, const OutputRequest& output);
  // In another process, from text().
  explicit Spread(std::string_view text);
  [[nodiscard]] std::string text() const;

  SkippedText skipped;  // By any part. The driver sets it.

  [[nodiscard]] Job job() const;

  // For the driver.
  // The output's folder, unless it is in S3 or a database.
  [[nodiscard]] std::optional<std::string> local_folder() const;
  [[nodiscard]] std::optional<std::string> reject_file() const { return job().reject_file; }
  // Leaves out those that earlier ones make needless.
  [[nodiscard]] Precedents condense(const Precedents& precedents) const;

  // From each part's trace, in order: what the committers need to know of the archive's syncs.
  [[nodiscard]] std::string follow_syncs(const std::vector<std::string>& traces) const;

  // With no committers, it only looks for precedents, and passes over bad records.
  [[nodiscard]] PartReport run(const Part& part, const Precedents& precedents, const Shipping& shipping,
                               size_t threads) const;
  // `next_parcel` gives nothing after the last. Each table gets one commit, also if this is done again.
  CommitReport commit(const std::function<std::optional<std::string_view>()>& next_parcel, std::string_view syncs,
                      std::string_view recorded) const;

 private:
  Setting settings_;
  OutputRequest output_;
  std::chrono::system_clock::time_point start_ = std::chrono::system_clock::now();
  uint64_t stages_ = 0;  // These two are as in LoadRules.
  bool names_key_ = false;
};

}  // namespace distributary
