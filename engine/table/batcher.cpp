#include "engine/table/batcher.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "engine/table/encoded_rows.h"

namespace distributary {
namespace {

// Only the emitter knows where a chunk's lines start.
void number_line(char* row_origin, const Chunk& chunk) {
  RowOrigin origin{};
  std::memcpy(&origin, row_origin, sizeof origin);
  origin.line = chunk.line_number(static_cast<uint32_t>(origin.line));
  std::memcpy(row_origin, &origin, sizeof origin);
}

}  // namespace

Batcher::Target& Batcher::target_named(const std::string& source, const std::string& stream) {
  Target*& target = by_name_[stream];
  if (target == nullptr) {
    target = &targets_.emplace_back();
    target->loaded.lineage = {stream, source};
  }
  return *target;
}

void Batcher::declare(uint32_t stream_id, Lineage lineage, TablePtr definition) {
  Target& target = target_named(lineage.source, lineage.stream);
  if (stream_id >= by_id_.size()) by_id_.resize(stream_id + size_t{1});
  by_id_[stream_id] = &target;
  target.lineage = std::move(lineage);
  target.definition = std::move(definition);
  if (target.open != nullptr) target.open->lineage = target.lineage;
}

void Batcher::reach(const Lineage& lineage, bool is_declared) {
  Target& target = target_named(lineage.source, lineage.stream);
  if (!is_declared) return;
  open(target).lineage = target.lineage = lineage;
}

bool Batcher::is_declared(const std::string& stream) const {
  const auto target = by_name_.find(stream);
  return target != by_name_.end() && target->second->lineage;
}

void Batcher::activate(const std::string& source, const std::string& stream, int64_t version, Change::Action action,
                       size_t position) {
  activated_.push_back({&target_named(source, stream), version, action, position});
}

TableBatch& Batcher::open(Target& target) {
  if (target.open == nullptr) [[unlikely]] {
    target.open = &batch_->tables.emplace_back();
    target.open->table = &target.loaded;
    target.open->lineage = target.lineage;
    opened_.push_back(&target);
  }
  return *target.open;
}

TableBatch& Batcher::batch_of(Target& target, Reading* reading) {
  TableBatch& batch = open(target);
  const Reach* reach = reading != nullptr ? reading->reach : nullptr;
  if (batch.stretches.empty() || batch.stretches.back().reach != reach || batch.stretches.back().file != file_)
      [[unlikely]] {
    batch.stretches.push_back({reach, batch.count, file_});
    if (reach != nullptr) reading->targets.insert(&target);
  }
  return batch;
}

inline void Batcher::add_change(Target& target, Reading* reading, const Change& change) {
  TableBatch& batch = batch_of(target, reading);
  batch.changes->list.push_back(change);
  ++batch.count;
  const size_t bytes = sizeof change + change.bytes().size();
  batch.bytes += bytes;
  batch_->bytes += bytes;
}

void Batcher::add_activation(const Activated& activated, Reading* reading, uint64_t position) {
  Target& target = *activated.target;
  const bool is_keyed = target.definition && target.definition->key && !target.definition->key->empty();
  add_change(target, reading,
             {.layout = nullptr,
              .data = "",
              .position = position,
              .version = activated.version,
              .size = 0,
              .action = activated.action,
              .adopts = target.has_unversioned_rows,
              .is_keyed = is_keyed});
}

void Batcher::add(const Chunk& chunk) {
  const auto& encoded = static_cast<const EncodedRows&>(*chunk.encoded);
  Reading* reading = reading_of(chunk);
  if (chunk.input && chunk.input->name() != *file_) file_ = std::make_shared<std::string>(chunk.input->name());
  for (const Event& event : chunk.results.events) {
    if (std::holds_alternative<Rejection>(event.what)) gaps_.push_back(event.position);
  }
  std::ranges::sort(gaps_);
  uint64_t origin = 0;  // The position that the chunk's first byte would have; it may wrap around.
  if (reading != nullptr) {
    origin = reading->track->bytes() - chunk.start;
    for (const size_t position : gaps_) reading->track->note_rejection(origin + position);
    const std::string_view text = chunk.text.view().substr(0, chunk.results.cut.value_or(chunk.text.size()));
    reach_of(*reading)->mark = reading->track->read(text.substr(chunk.start), encoded.read_to - chunk.start);
  }

  auto activated = activated_.begin();
  const auto activate_up_to = [&](size_t position) {
    for (; activated != activated_.end() && activated->position <= position; ++activated)
      add_activation(*activated, reading, origin + activated->position);
  };
  char* bytes = batch_->rows.copy(encoded.bytes.view());
  for (const EncodedRows::Row& row : encoded.rows) {
    char* data = std::exchange(bytes, bytes + row.size);
    const uint32_t size = row.size - row.origin_size;
    if (row.origin_size != 0) number_line(data + size, chunk);
    activate_up_to(row.position);
    Target& target = *by_id_[row.stream_id];
    target.has_unversioned_rows = target.has_unversioned_rows || row.version == no_version;
    const auto action = row.is_deletion && erases_ ? Change::Action::erase : Change::Action::put;
    add_change(target, reading,
               {row.layout, data, origin + row.position, row.version, size, action, row.origin_size != 0});
  }
  activate_up_to(SIZE_MAX);
  activated_.clear();
  gaps_.clear();
  batch_->layouts.insert(encoded.layouts.begin(), encoded.layouts.end());
  batch_->states += encoded.states.view();
  batch_->bytes += encoded.states.size();
}

void Batcher::pass_over(const Chunk& chunk) {
  for (const EncodedRows::Row& row : static_cast<const EncodedRows&>(*chunk.encoded).rows) {
    if (row.version == no_version) by_id_[row.stream_id]->has_unversioned_rows = true;
  }
  activated_.clear();
  gaps_.clear();
}

Batcher::Reading* Batcher::reading_of(const Chunk& chunk) {
  if (!chunk.input || chunk.closing) return nullptr;
  const size_t depth = chunk.batch ? 2 : 1;
  while (readings_.size() > depth || (readings_.size() == depth && readings_.back().input != chunk.input))
    finish_reading();
  if (readings_.size() < depth) {
    std::shared_ptr<Track> track;
    if (chunk.input->reopen()) {
      track = std::make_shared<Track>(*chunk.input, "", std::set<Mark::Key>());
    } else if (load_id_) {
      const std::string load_id = ++pipes_ == 1 ? *load_id_ : fmt::format("{}#{}", *load_id_, pipes_);
      track = std::make_shared<Track>(*chunk.input, load_id, progress_.with_load_id(load_id));
    }
    readings_.push_back({chunk.input, std::move(track)});
  }
  return readings_.back().track ? &readings_.back() : nullptr;
}

Reach* Batcher::reach_of(Reading& reading) {
  if (reading.reach == nullptr) reading.reach = &batch_->reaches.emplace_back(Reach{reading.track, {}});
  return reading.reach;
}

// Every table gets the mark of the whole input, so that another input which only starts alike is not taken for it.
void Batcher::finish_reading() {
  if (Reading& reading = readings_.back(); reading.track) {
    reach_of(reading)->mark = reading.track->finish();
    for (Target* target : reading.targets) batch_of(*target, &reading);
    batch_->bytes += sizeof(Mark) * reading.targets.size();
  }
  readings_.pop_back();
}

void Batcher::finish_inputs() {
  while (!readings_.empty()) finish_reading();
}

void Batcher::finish() {
  for (const Activated& activated : activated_) add_activation(activated, nullptr, 0);
  finish_inputs();
  for (Target& target : targets_) open(target).definition = target.definition;
  batch_->is_last = true;
}

std::unique_ptr<Batch> Batcher::take() {
  for (Target* target : std::exchange(opened_, {})) {
    const auto facts = target->lineage ? facts_.find(target->lineage->source) : facts_.end();
    if (facts != facts_.end()) target->open->facts = facts->second;
    target->open = nullptr;
  }
  for (Reading& reading : readings_) reading.reach = nullptr;
  return std::exchange(batch_, std::make_unique<Batch>());
}

}  // namespace distributary
