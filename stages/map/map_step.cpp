#include "stages/map/map_step.h"

#include <algorithm>
#include <utility>

#include "engine/base/hash.h"
#include "engine/json/strings.h"
#include "stages/map/mapped_schema.h"

namespace distributary {

MapStep::MapStep(const StreamMaps& maps, Seeding seeding, std::vector<Problem> warnings, const Binding& binding)
    : stream_(binding.stream.name), warnings_(std::move(warnings)) {
  runtime_.heap = &heap_;
  runtime_.fields = &binding.fields;
  runtime_.record_seed = [this, seed = python::Random(seeding.seed ^ hash_of(stream_)).next()] {
    return python::Random(seed + (ordinals_ ? ordinals_->ordinal() + 1 : 0)).next();
  };
  if (seeding.ordinals != nullptr) ordinals_.emplace(*seeding.ordinals, stream_);
  for (const auto& [entry, name, may_merge] : maps.outputs_of(stream_)) {
    Stream onward = binding.stream;
    onward.schema = mapped_schema(entry, maps.config(), binding.stream);
    onward.rider = entry == nullptr ? nullptr : entry->split;
    if (std::exchange(onward.name, name) != name) onward.identity = quote(name);

    Output& output = outputs_.emplace_back();
    output.last_writer = binding.last_writer(name);
    if (entry != nullptr && (entry->filter || entry->edits())) {
      output.map = std::make_unique<RecordMap>(
          *entry, python::Scope{&runtime_, &constants_, &maps.config(), name, stream_}, binding, onward.schema->keys());
      output.edits = entry->edits();
    }
    routes_.push_back(binding.route_onward(std::move(onward)));
  }
}

Outcome MapStep::apply(Record& record) {
  if (ordinals_) {
    ordinals_->count(record);
    runtime_.own_random.reset();
  }
  // Every expression runs before anything is written, so that a record goes to all of its outputs or to none.
  for (Output& output : outputs_) {
    runtime_.fake_seeded_by_hand.reset();
    const Outcome outcome = output.map ? output.map->apply(record, output.row) : Outcome::passed;
    if (outcome == Outcome::rejected) return outcome;
    output.passed = outcome == Outcome::passed;
  }
  Route* last_written = nullptr;
  Route* route = routes_.data();
  const size_t start = outputs_.size() > 1 ? record.chunk->encoded->position() : 0;
  runs_written_.clear();
  for (Output& output : outputs_) {
    Route& own = *route++;
    if (!output.passed) continue;
    take_turn(output, record);
    // Later steps edit the row in place, so only the last output may have the original.
    const bool has_own_row = output.edits || &output != &outputs_.back();
    if (has_own_row && !output.edits) {
      output.row.clear();
      output.row.append(record.row.root());
    }
    if (has_own_row) record.row.swap(output.row);
    const Outcome outcome = own.push(record);
    if (has_own_row) record.row.swap(output.row);
    if (outcome == Outcome::rejected) return take_back_copies(*record.chunk, start);
    if (outcome != Outcome::written) continue;
    last_written = record.route;
    if (&output != &outputs_.back()) runs_written_.push_back(record.route->run());
  }
  if (last_written == nullptr) return Outcome::filtered;
  record.route = last_written;  // For an earlier map, which asks for its run too.
  return Outcome::written;
}

// A later stage has rejected one copy, so the others would come twice when the record is replayed.
Outcome MapStep::take_back_copies(Chunk& chunk, size_t start) const {
  if (runs_written_.empty()) return Outcome::rejected;
  chunk.encoded->take_back(start);
  for (const uint32_t run : runs_written_) --chunk.results.runs[run].records;
  const auto move_back = [start](auto& list) {
    for (auto item = list.rbegin(); item != list.rend() && item->position > start; ++item) item->position = start;
  };
  move_back(chunk.results.runs);
  move_back(chunk.results.events);
  return Outcome::rejected;
}

void MapStep::take_turn(Output& output, Record& record) {
  if (std::exchange(*output.last_writer, &output) != &output) ++record.epoch;
}

bool MapStep::only_forwards() const {
  return std::ranges::none_of(outputs_, [](const Output& output) { return output.map != nullptr; });
}

void MapStep::declare(Record& record) {
  for (const Problem& warning : warnings_) record.report(Warning{warning});
  for (size_t output = 0; output < outputs_.size(); ++output) {
    take_turn(outputs_[output], record);
    routes_[output].declare(record);
  }
}

}  // namespace distributary
