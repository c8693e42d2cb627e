#include "graphs/spread_driver.h"

#include <algorithm>

#include "engine/spread/wire.h"
#include "stages/archive/archive.h"

namespace distributary {
namespace {

void add_part(Summary& whole, const Summary& part) {
  whole.written += part.written;
  whole.filtered += part.filtered;
  whole.rejected += part.rejected;
  whole.already_loaded += part.already_loaded;
  whole.input_bytes += part.input_bytes;
  for (const auto& [name, count] : part.notices) whole.notices[name] += count;
  for (const auto& [table, columns] : part.misfits) {
    for (const auto& [column, count] : columns) whole.misfits[table][column] += count;
  }
  if (part.state) whole.state = part.state;
  // A part has met all the streams of those before it, and in the same order.
  for (size_t at = 0; at < part.streams.size(); ++at) {
    if (at == whole.streams.size()) whole.streams.push_back({part.streams[at].name, 0});
    whole.streams[at].records += part.streams[at].records;
  }
}

}  // namespace

SpreadDriver::SpreadDriver(Spread the_spread, const std::vector<std::string>& inputs)
    : spread(std::move(the_spread)),
      job_(spread.job()),
      store_(*job_.sink->tables()),
      archive_(open_archive({inputs.begin(), inputs.end()}, job_.format, RunControls().chunk_bytes, claims_, true)),
      history_(store_),
      planning_(history_, job_.load_rules, nullptr),
      recorder_(history_, planning_.rules, *archive_->files()) {
  if (job_.reject_file) claims_.will_write(*job_.reject_file, "the reject file");
  store_.warn = [this](const Problem& problem) { warnings_.push_back(problem); };
  store_.open();
  recorder_.records_repeats = planning_.rules.reloads;
  Plan plan(planning_, *archive_->files());
  redo_order_ = plan.redo_order();
  while (const std::optional<PlanStep> step = plan.next()) {
    if (step->kind == PlanStep::Kind::stop) throw Error::data(step->stop.problem);
    if (step->kind == PlanStep::Kind::read && step->file.path.empty())
      throw Error::configuration({"several machines cannot read a pipe", "save it to a file", step->file.name});
    if (step->unless_keyed) stops_unless_keyed_.emplace_back(*step->unless_keyed, step->stop.problem);
    const SkippedText& skipped = step->skipped;
    skipped_streams_.insert(skipped_streams_.end(), skipped.streams.begin(), skipped.streams.end());
    spread.skipped.counts.add(skipped.counts);
    spread.skipped.unversioned.insert(spread.skipped.unversioned.end(), skipped.unversioned.begin(),
                                      skipped.unversioned.end());
    steps.emplace_back(packed(*step), step->file.stamp.size);
  }
}

std::string SpreadDriver::record(const std::vector<std::string>& findings) {
  std::vector<Findings> all;
  std::set<InputId> unkeyed;
  for (const std::string& bytes : findings) {
    auto part = unpack_wire<PartFindings>(bytes);
    all.push_back(std::move(part.findings));
    unkeyed.insert(part.unkeyed.begin(), part.unkeyed.end());
  }
  for (const auto& [input, problem] : stops_unless_keyed_) {
    if (unkeyed.contains(input)) throw Error::data(problem);
  }
  return packed(std::pair(recorder_.record(all), redo_order_));
}

Summary SpreadDriver::finish(const std::vector<Summary>& parts, const LoadReport& report) {
  Summary whole;
  whole.left_out = archive_->left_out();
  for (const Summary& part : parts) add_part(whole, part);
  amend_summary(whole, report);
  add_streams(whole, skipped_streams_);
  warn_of_unwritten(report, store_.warn);
  store_.finish();
  require_finished_syncs(report);
  recorder_.finish(LoadOutcome::finished);
  return whole;
}

}  // namespace distributary
