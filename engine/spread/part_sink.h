// The sink of a run over one part of an archive. It commits nothing: it finds the part's precedents, and packs its
// batches into parcels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "engine/spread/parcel.h"
#include "engine/spread/precedents.h"
#include "engine/table/batching_sink.h"

namespace distributary {

struct Shipping {
  size_t committers = 0;  // Each table goes to one of them. With none, rows are thrown away.
  std::function<void(size_t committer, std::string_view parcel)> send_parcel = {};
  std::function<void(std::string_view lines)> send_rejects = {};
};

struct PartFindings {
  Findings findings;
  std::vector<InputId> unkeyed;  // As in InputTracker.

  void fields(auto& visit) { visit(findings, unkeyed); }
};

class PartSink final : public BatchingSink {
 public:
  // `output` is the sink that one run over the whole archive would have, and `skipped` what any part skips.
  PartSink(const BatchingSink& output, InputFormat format, const SkippedText& skipped, uint32_t part, bool is_last,
           Shipping shipping);

  Precedents found;
  std::vector<bool> still_precedents;  // For each that was read first.
  std::optional<std::string> last_state;
  // Of the part alone, for the driver to follow the syncs of the whole archive. Empty while no version has come.
  [[nodiscard]] Json trace() const;
  [[nodiscard]] PartFindings take_findings() {
    return {tracker.take(), {tracker.unkeyed.begin(), tracker.unkeyed.end()}};
  }

  [[nodiscard]] std::string describe() const override { return store->describe(); }
  void start(FileClaims& /*claims*/) override { store->open(); }
  void advance(const Chunk& chunk, size_t position) override;
  void write(const Chunk& chunk) override;
  void commit() override;

 private:
  void follow(const TraceEntry& entry, uint64_t origin) override;
  // Only the driver knows.
  [[nodiscard]] bool may_finish_other_syncs() const override { return true; }
  void keep_precedents(const Chunk& chunk, const std::set<size_t>& positions);
  void ship();

  uint32_t part_;
  bool is_last_;
  Shipping shipping_;
  bool is_past_precedents_ = false;
  std::vector<TraceEntry> trace_;
  PrecedentFinder finder_;
  uint64_t offset_ = 0;  // In the part's text.
  uint64_t batch_offset_ = 0;
  uint32_t batches_ = 0;
};

}  // namespace distributary
