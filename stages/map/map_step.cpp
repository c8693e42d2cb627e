#include "stages/map/map_step.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "engine/base/hash.h"
#include "engine/json/strings.h"
#include "stages/map/mapped_schema.h"
#include "stages/map/record_map.h"

namespace distributary {
namespace {

RemovalChoice removals_of(const MapEntry& entry, const Schema& mapped) {
  RemovalChoice choice{.removals = entry.removals, .kept = mapped.keys(), .named = entry.named()};
  if (entry.keys || mapped.knowledge() == Schema::Knowledge::inferred) choice.key_columns = mapped.keys();
  return choice;
}

}  // namespace

// One entry's work on the records of one schema.
struct MapStep::Compiled {
  SchemaPtr schema;
  std::optional<RecordMap> map;  // Unset if it neither filters nor edits.
  bool edits = false;
  // For the current record.
  bool passed = false;
  Row row;
};

// What a worker's streams share, since thousands of them may have one schema.
struct MapStep::Shared {
  explicit Shared(FieldTable& fields) : runtime{&heap, &fields} {
    runtime.record_seed = [this] {
      return python::Random(at_work->seed_ + (at_work->ordinals_ ? at_work->ordinals_->ordinal() + 1 : 0)).next();
    };
  }

  Compiled& compile(const MapOutput& output, const Json& config, const Binding& binding) {
    const MapEntry* entry = output.entry;
    const auto names_stream = [](const MapExpression* source) {
      return source->text.find("stream_name__") != std::string::npos;
    };
    const bool is_own = entry != nullptr && std::ranges::any_of(entry->expressions(), names_stream);
    Compiled& known = compiled[{entry, binding.stream.schema->fingerprint(), is_own ? binding.stream.name : ""}];
    if (known.schema) return known;
    SchemaPtr schema = mapped_schema(entry, config, binding.stream);
    if (entry != nullptr && (entry->filter || entry->edits())) {
      known.map.emplace(*entry, python::Scope{&runtime, &constants, &config, output.name, binding.stream.name}, binding,
                        schema->keys());
      known.edits = entry->edits();
    }
    known.schema = std::move(schema);
    return known;
  }

  python::Heap constants;
  python::Heap heap;
  python::Runtime runtime;
  std::map<std::tuple<const MapEntry*, uint64_t, std::string>, Compiled> compiled;
  const MapStep* at_work = nullptr;
  std::vector<uint32_t> runs_written;  // By the current record's copies.
};

MapStep::MapStep(const StreamMaps& maps, Seeding seeding, std::vector<Problem> warnings, const Binding& binding)
    : shared_(binding.shared_as<Shared>(binding.fields)),
      seed_(python::Random(seeding.seed ^ hash_of(binding.stream.name)).next()),
      stream_(binding.stream.name),
      warnings_(std::move(warnings)) {
  if (seeding.ordinals != nullptr) ordinals_.emplace(*seeding.ordinals, stream_);
  for (const MapOutput& output : maps.outputs_of(stream_)) {
    Compiled& compiled = shared_.compile(output, maps.config(), binding);
    outputs_.push_back({&compiled, binding.last_writer(output.name), output.entry != nullptr && output.entry->is_copy});
    Stream onward = binding.stream;
    onward.schema = compiled.schema;
    onward.rider = output.entry == nullptr ? nullptr : output.entry->split;
    if (std::exchange(onward.name, output.name) != output.name) onward.identity = quote(output.name);
    if (output.entry != nullptr && !output.entry->removals.empty()) {
      outputs_.back().remover = std::make_unique<Remover>(
          *binding.removal_plans, removals_of(*output.entry, *compiled.schema), binding.stream, onward);
    }
    routes_.push_back(binding.route_onward(std::move(onward)));
  }
  if (binding.removal_plans != nullptr) {
    binding.removal_plans->removals.audit().excuse(maps.cancelled_removals(stream_));
    const MapEntry* primary = maps.primary_entry(stream_);
    guard_.emplace(*binding.removal_plans, binding.stream,
                   outputs_.empty() ? std::vector<Miss>() : maps.misses(binding.stream),
                   primary == nullptr ? std::vector<std::string>() : primary->named());
  }
}

Outcome MapStep::apply(Record& record) {
  if (ordinals_) {
    ordinals_->count(record);
    shared_.runtime.own_random.reset();
  }
  shared_.at_work = this;
  if (guard_) guard_->arrive(record);
  // Every expression runs before anything is written, so that a record goes to all of its outputs or to none.
  for (const Output& output : outputs_) {
    Compiled& compiled = *output.compiled;
    shared_.runtime.fake_seeded_by_hand.reset();
    const Outcome outcome =
        compiled.map ? compiled.map->apply(record, stream_, output.remover.get(), compiled.row) : Outcome::passed;
    if (outcome == Outcome::rejected) return outcome;
    compiled.passed = outcome == Outcome::passed;
  }
  Route* last_written = nullptr;
  Route* route = routes_.data();
  const size_t start = outputs_.size() > 1 ? record.chunk->encoded->position() : 0;
  shared_.runs_written.clear();
  for (Output& output : outputs_) {
    Route& own = *route++;
    Compiled& compiled = *output.compiled;
    if (!compiled.passed) continue;
    take_turn(output, record);
    // Later steps edit the row in place, so only the last output may have the original.
    const bool has_own_row = compiled.edits || &output != &outputs_.back();
    if (has_own_row && !compiled.edits) {
      compiled.row.clear();
      compiled.row.append(record.row.root());
    }
    if (has_own_row) record.row.swap(compiled.row);
    if (guard_) guard_->inspect(record, output.is_copy);
    const Outcome outcome = own.push(record);
    if (has_own_row) record.row.swap(compiled.row);
    if (outcome == Outcome::rejected) return take_back_copies(*record.chunk, start);
    if (outcome != Outcome::written) continue;
    last_written = record.route;
    if (&output != &outputs_.back()) shared_.runs_written.push_back(record.route->run());
  }
  if (last_written == nullptr) return Outcome::filtered;
  record.route = last_written;  // For an earlier map, which asks for its run too.
  return Outcome::written;
}

// A later stage has rejected one copy, so the others would come twice when the record is replayed.
Outcome MapStep::take_back_copies(Chunk& chunk, size_t start) const {
  if (shared_.runs_written.empty()) return Outcome::rejected;
  chunk.encoded->take_back(start);
  for (const uint32_t run : shared_.runs_written) --chunk.results.runs[run].records;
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
  return !(guard_ && guard_->inspects()) &&
         std::ranges::none_of(outputs_, [](const Output& output) { return output.compiled->map.has_value(); });
}

void MapStep::declare(Record& record) {
  for (const Problem& warning : warnings_) record.report(Warning{warning});
  if (guard_) guard_->declare(record);
  for (size_t output = 0; output < outputs_.size(); ++output) {
    if (outputs_[output].remover) outputs_[output].remover->declare(record);
    take_turn(outputs_[output], record);
    routes_[output].declare(record);
  }
}

}  // namespace distributary
