#include "engine/table/history/planned_source.h"

#include <utility>

#include "engine/table/history/file_text.h"

namespace distributary {
namespace {

// A problem with a file of a BATCH is shown at the line of that message.
Error without_place(Problem problem) {
  const std::string file = std::exchange(problem.place, {});
  if (problem.cause.find(file) == std::string::npos) problem.cause.insert(0, file + ": ");
  return Error::data(std::move(problem));
}

class PlannedSource final : public Source {
 public:
  PlannedSource(std::shared_ptr<const Source> archive, NextStep next_step, Planning& planning)
      : archive_(std::move(archive)), next_step_(std::move(next_step)), planning_(planning) {}

  bool next(Chunk& chunk) override {
    while (!step_ || !next_of_step(chunk)) {
      reader_.reset();
      std::optional<PlanStep> step = next_step_();
      step_ = step ? std::make_shared<const PlanStep>(std::move(*step)) : nullptr;
      if (!step_) return false;
      has_begun_ = has_read_ = false;
    }
    chunk.step = step_;
    return true;
  }

  [[nodiscard]] std::optional<uint64_t> total_bytes() const override { return archive_->total_bytes(); }
  [[nodiscard]] std::vector<std::string> left_out() const override { return archive_->left_out(); }
  [[nodiscard]] std::unique_ptr<Source> open_batch(const std::vector<std::string>& paths) const override {
    std::unique_ptr<Source> batch = archive_->open_batch(paths);
    const auto plan = std::make_shared<Plan>(planning_, *batch->files());
    return planned_source(std::move(batch), [plan] { return plan->next(); }, planning_);
  }

 private:
  bool next_of_step(Chunk& chunk) {
    const PlanStep& step = *step_;
    const bool is_first = !std::exchange(has_begun_, true);
    if (step.kind == PlanStep::Kind::pause) {
      if (is_first) pauses_before_ = planning_.signs->pauses_passed;
      return planning_.signs->pauses_passed == pauses_before_ && stand_in(chunk);
    }
    if (step.kind == PlanStep::Kind::stop && chunk.batch) throw without_place(step.stop.problem);
    if (step.kind != PlanStep::Kind::read) return is_first && stand_in(chunk);
    if (is_first && (!step.schemas.empty() || step.unless_keyed)) return stand_in(chunk);

    if (!reader_) reader_ = open(step);
    // The history must hear of an empty file too.
    if (!reader_->next(chunk)) return !std::exchange(has_read_, true) && is_first && stand_in(chunk);
    if (!std::exchange(has_read_, true)) chunk.input->count_lines(step.lines);
    if (!step.is_last_of_file) chunk.input_bytes = 0;
    return true;
  }

  bool stand_in(Chunk& chunk) const {
    chunk.input = skipped_;
    chunk.is_precedent = true;
    chunk.skipped = &step_->skipped.counts;
    chunk.input_bytes = step_->skipped.stored_bytes;
    chunk.text.append(step_->schemas);
    if (step_->kind == PlanStep::Kind::stop) chunk.read_failure = Error::data(step_->stop.problem);
    return true;
  }

  [[nodiscard]] std::unique_ptr<FileReader> open(const PlanStep& step) const {
    const InputFiles& files = *archive_->files();
    std::unique_ptr<FileReader> reader = files.open(step.file, {step.from.bytes, step.to});
    if (!require_same_file(files, step.file) && step.from.bytes != 0 && !starts_with(files, step.file, step.from))
      throw replaced_while_read(step.file.name);
    return reader;
  }

  std::shared_ptr<const Source> archive_;
  NextStep next_step_;
  Planning& planning_;
  std::shared_ptr<Input> skipped_ = std::make_shared<Input>("skipped files");
  std::shared_ptr<const PlanStep> step_;
  std::unique_ptr<FileReader> reader_;
  bool has_begun_ = false;
  bool has_read_ = false;
  uint64_t pauses_before_ = 0;
};

}  // namespace

std::unique_ptr<Source> planned_source(std::shared_ptr<const Source> archive, NextStep next_step, Planning& planning) {
  return std::make_unique<PlannedSource>(std::move(archive), std::move(next_step), planning);
}

}  // namespace distributary
