#include "engine/stage/record.h"

#include <algorithm>

namespace distributary {

void Record::count(const Notice& notice, uint64_t times) const {
  std::vector<Tally>& tallies = chunk->results.tallies;
  const auto tally = std::ranges::find(tallies, &notice, &Tally::notice);
  if (tally == tallies.end()) {
    tallies.push_back({&notice, times, line});
  } else {
    tally->count += times;
  }
}

void Record::report(Event::What what) const {
  chunk->results.events.push_back({line, chunk->encoded->position(), chunk->results.runs.size(), std::move(what)});
}

void Step::declare(Record& record) {
  for (Route& branch : branches()) branch.declare(record);
}

void Step::recall(std::vector<const Stream*>& streams) {
  for (const Route& branch : branches()) branch.recall(streams);
}

void Route::add_run(const Record& record) {
  std::vector<Run>& runs = record.chunk->results.runs;
  epoch_ = record.epoch;
  run_ = static_cast<uint32_t>(runs.size());
  runs.push_back({stream_, schema_, record.chunk->encoded->position(), id_, record.line, 0});
}

void Route::declare(Record& record) {
  if (reaches_sink()) {
    open_run(record);
  } else {
    chain_->steps.back()->declare(record);
  }
}

void Route::recall(std::vector<const Stream*>& streams) const {
  if (!reaches_sink()) {
    chain_->steps.back()->recall(streams);
  } else if (stream_->origin) {
    streams.push_back(stream_);
  }
}

bool Route::leaves_records_alone(std::vector<Route*>& ends) {
  if (reaches_sink()) {
    ends.push_back(this);
    return chain_->steps.empty();
  }
  Step& router = *chain_->steps.back();
  if (!router.only_forwards() || (chain_->steps.size() > 1 && !router.branches().empty())) return false;
  return std::ranges::all_of(router.branches(), [&](Route& branch) { return branch.leaves_records_alone(ends); });
}

}  // namespace distributary
