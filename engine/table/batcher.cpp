#include "engine/table/batcher.h"

#include <algorithm>
#include <cstring>

#include "engine/base/present.h"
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

std::optional<std::string_view> last_line_of(std::string_view lines) {
  if (lines.empty()) return std::nullopt;
  lines.remove_suffix(1);
  return lines.substr(lines.rfind('\n') + 1);
}

Batcher::Target& Batcher::target_named(const std::string& source, const std::string& stream) {
  Target*& target = by_name_[stream];
  if (target == nullptr) {
    target = &targets_.emplace_back();
    target->loaded.lineage = {stream, source};
    target->number = static_cast<uint32_t>(tracker_.tables.size());
    tracker_.tables.push_back({stream});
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
  MetTable& met = tracker_.tables[target.number];
  met.is_declared = true;
  if (target.definition->key) met.has_key = !present(target.definition->key).empty();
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

inline void Batcher::add_change(Target& target, const Change& change) {
  TableBatch& batch = open(target);
  if (batch.stretches.empty() || batch.stretches.back().segment != tracker_.segment() ||
      batch.stretches.back().file != file_) [[unlikely]] {
    batch.stretches.push_back({tracker_.segment(), batch.count, file_});
    tracker_.note_feeding(target.number);
  }
  if (change.version == no_version && !std::exchange(batch.stretches.back().has_unversioned_rows, true)) [[unlikely]] {
    target.has_unversioned_rows = true;
    tracker_.note_unversioned_row(target.number);
  }
  batch.changes->list.push_back(change);
  ++batch.count;
  const size_t bytes = sizeof change + change.bytes().size();
  batch.bytes += bytes;
  batch_->bytes += bytes;
}

void Batcher::add_activation(const Activated& activated, uint64_t position) {
  Target& target = *activated.target;
  const bool is_keyed = target.definition && target.definition->key && !present(target.definition->key).empty();
  add_change(target, {.layout = nullptr,
                      .data = "",
                      .position = position,
                      .version = activated.version,
                      .size = 0,
                      .action = activated.action,
                      .adopts = target.has_unversioned_rows ||
                                skipped_unversioned_.contains(tracker_.tables[target.number].stream),
                      .is_keyed = is_keyed});
}

void Batcher::add(const Chunk& chunk) {
  const auto& encoded = static_cast<const EncodedRows&>(*chunk.encoded);
  if (chunk.input && chunk.input->name() != *file_) file_ = std::make_shared<std::string>(chunk.input->name());
  for (const Event& event : chunk.results.events) {
    if (std::holds_alternative<Rejection>(event.what)) gaps_.push_back(event.position);
  }
  std::ranges::sort(gaps_);
  const uint64_t origin = tracker_.read(chunk, gaps_, last_line_of(encoded.states.view()));

  auto activated = activated_.begin();
  const auto activate_up_to = [&](size_t position) {
    for (; activated != activated_.end() && activated->position <= position; ++activated)
      add_activation(*activated, origin + activated->position);
  };
  char* bytes = batch_->rows.copy(encoded.bytes.view());
  for (const EncodedRows::Row& row : encoded.rows) {
    char* data = std::exchange(bytes, bytes + row.size);
    const uint32_t size = row.size - row.origin_size;
    if (row.origin_size != 0) number_line(data + size, chunk);
    activate_up_to(row.position);
    Target& target = *by_id_[row.stream_id];
    const auto action = row.is_deletion && erases_ ? Change::Action::erase : Change::Action::put;
    add_change(target, {row.layout, data, origin + row.position, row.version, size, action, row.origin_size != 0});
  }
  activate_up_to(SIZE_MAX);
  activated_.clear();
  gaps_.clear();
  batch_->layouts.insert(encoded.layouts.begin(), encoded.layouts.end());
  batch_->states += encoded.states.view();
  batch_->bytes += encoded.states.size();
}

void Batcher::pass_over(const Chunk& chunk) {
  tracker_.read(chunk, {}, {});
  for (const EncodedRows::Row& row : static_cast<const EncodedRows&>(*chunk.encoded).rows) {
    if (row.version == no_version) by_id_[row.stream_id]->has_unversioned_rows = true;
  }
  activated_.clear();
  gaps_.clear();
}

void Batcher::pass_over(const SkippedText& skipped) {
  skipped_unversioned_.insert(skipped.unversioned.begin(), skipped.unversioned.end());
  if (!skipped.state.empty()) batch_->states += skipped.state + '\n';
}

void Batcher::finish() {
  tracker_.finish_inputs();
  for (const Activated& activated : activated_) add_activation(activated, 0);
  for (Target& target : targets_) open(target).definition = target.definition;
  batch_->is_last = true;
}

std::unique_ptr<Batch> Batcher::take() {
  for (Target* target : std::exchange(opened_, {})) {
    const auto facts = target->lineage ? facts_.find(target->lineage->source) : facts_.end();
    if (facts != facts_.end()) target->open->facts = facts->second;
    target->open = nullptr;
  }
  return std::exchange(batch_, std::make_unique<Batch>());
}

}  // namespace distributary
