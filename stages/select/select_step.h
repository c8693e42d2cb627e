// select's step for one stream under one schema. It always reroutes: what it does depends on the stream's name, and
// the planner shares any other kind of step among all the streams with the same schema.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/removal/remover.h"
#include "engine/removal/stream_guard.h"
#include "engine/stage/stage.h"
#include "stages/select/audit.h"
#include "stages/select/pruner.h"
#include "stages/select/selection.h"

namespace distributary {

class SelectStep final : public Step {
 public:
  // Without a `new_name`, it removes the stream.
  SelectStep(const Selection& selection, const std::optional<std::string>& new_name, Audit& audit,
             const Binding& binding);

  Outcome apply(Record& record) override;
  void declare(Record& record) override;
  std::span<Route> branches() override { return onward_ ? std::span(&*onward_, 1) : std::span<Route>(); }
  [[nodiscard]] bool only_forwards() const override { return !reads_batches_; }

 private:
  // What the audit is told. A chunk's events share it, as they can outlive the step.
  struct Arrival {
    std::string stream;
    Outline declared;
    std::atomic<bool> noted = false;
  };

  void announce(const Record& record) const;
  Outcome apply_first_of_epoch(Record& record);
  void prune(Record& record, Pruner& pruner);

  Audit& audit_;
  SoughtStream* sought_;
  std::shared_ptr<Arrival> arrival_ = std::make_shared<Arrival>();
  std::vector<Problem> warnings_;
  std::optional<Pruner> pruner_;
  std::optional<Remover> remover_;
  std::optional<StreamGuard> guard_;
  bool reads_batches_ = false;
  std::optional<Route> onward_;
  uint64_t epoch_ = 0;
};

}  // namespace distributary
