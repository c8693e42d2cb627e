#include "engine/spread/part_sink.h"

#include <map>
#include <utility>
#include <vector>

#include "engine/base/hash.h"
#include "engine/flow/reject_file.h"
#include "engine/spread/sync_wire.h"

namespace distributary {

PartSink::PartSink(const BatchingSink& output, InputFormat format, const SkippedText& skipped, uint32_t part,
                   bool is_last, Shipping shipping)
    : BatchingSink(output.store, output.erases, part), part_(part), is_last_(is_last), shipping_(std::move(shipping)) {
  tracker.format = format;
  batcher.pass_over(skipped);
}

void PartSink::advance(const Chunk& chunk, size_t position) {
  if (!chunk.is_precedent && !std::exchange(is_past_precedents_, true) && part_ != 0) syncs.lose_track();
  BatchingSink::advance(chunk, position);
}

void PartSink::follow(const TraceEntry& entry, uint64_t origin) {
  BatchingSink::follow(entry, origin);
  if (!is_past_precedents_ || shipping_.committers == 0) return;
  TraceEntry& kept = trace_.emplace_back(entry);
  kept.first += origin;
  kept.last += origin;
}

Json PartSink::trace() const {
  return to_wire(syncs.has_versions() || syncs.may_finish_others() ? std::span(trace_) : std::span<const TraceEntry>());
}

void PartSink::write(const Chunk& chunk) {
  constexpr size_t batch_bytes = size_t{16} << 20;
  end_chunk(chunk);
  const std::set<size_t> positions = finder_.find_in(chunk);
  const bool is_of_earlier_part = chunk.is_precedent && !chunk.step;
  if (is_of_earlier_part) {
    if (chunk.start == 0) still_precedents.push_back(!positions.empty());
  } else if (!chunk.closing) {
    keep_precedents(chunk, positions);
  }
  if (is_of_earlier_part || shipping_.committers == 0) {
    batcher.pass_over(chunk);
    return;
  }
  if (const std::string rejects = RejectFile::lines_for(chunk); !rejects.empty()) shipping_.send_rejects(rejects);
  batcher.add(chunk);
  if (batcher.batch().bytes >= batch_bytes) ship();
}

void PartSink::keep_precedents(const Chunk& chunk, const std::set<size_t>& positions) {
  for (const size_t position : positions) {
    const uint64_t within = position - chunk.start;
    // The files of a BATCH stand at the last byte of its message.
    found.emplace(chunk.batch ? MessagePlace(part_, offset_ - 1, batch_offset_ + within)
                              : MessagePlace(part_, offset_ + within, 0),
                  message_at(chunk, position));
  }
  const size_t read = chunk.results.cut.value_or(chunk.text.size()) - chunk.start;
  offset_ += chunk.batch ? 0 : read;
  batch_offset_ = chunk.batch ? batch_offset_ + read : 0;
}

void PartSink::commit() {
  if (shipping_.committers == 0) return;
  is_last_ ? batcher.finish() : tracker.finish_inputs();
  ship();
}

void PartSink::ship() {
  const std::unique_ptr<Batch> batch = batcher.take();
  if (const std::optional<std::string_view> state = last_line_of(batch->states)) last_state = *state;
  std::map<size_t, std::vector<const TableBatch*>> by_committer;
  for (const TableBatch& table : batch->tables)
    by_committer[hash_of(store->table_name(table.table->lineage.stream)) % shipping_.committers].push_back(&table);
  for (const auto& [committer, tables] : by_committer)
    shipping_.send_parcel(committer, pack_parcel({part_, batches_}, tables));
  ++batches_;
}

}  // namespace distributary
