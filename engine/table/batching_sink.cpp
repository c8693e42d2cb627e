#include "engine/table/batching_sink.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "engine/table/absent_tables.h"
#include "engine/table/encoded_rows.h"

namespace distributary {
namespace {

int64_t version_in(const Json& activation) {
  if (const std::optional<int64_t> version = activation["version"].to_integer()) return *version;
  throw Error::data(
      {fmt::format("the version {} of an ACTIVATE_VERSION is not a 64-bit integer", activation["version"].dump()),
       "correct the message"});
}

}  // namespace

LoadRules with_output(LoadRules rules, const TableStore& store, const OutputRequest& request) {
  rules.appends = store.mode == LoadMode::append;
  rules.replaces = store.mode == LoadMode::replace;
  rules.reloads = request.reload;
  rules.load_id = request.load_id;
  return rules;
}

void add_streams(Summary& summary, const std::vector<std::string>& streams) {
  std::unordered_set<std::string> listed;
  for (const Summary::StreamCount& stream : summary.streams) listed.insert(stream.name);
  for (const std::string& stream : streams) {
    if (listed.insert(stream).second) summary.streams.push_back({stream, 0});
  }
}

BatchingSink::BatchingSink(std::shared_ptr<TableStore> the_store, bool the_erases, uint32_t part)
    : store(std::move(the_store)), erases(the_erases), tracker(part), batcher(tracker, erases) {}

std::unique_ptr<Encoded> BatchingSink::make_encoded() const { return std::make_unique<EncodedRows>(); }

std::unique_ptr<Step> BatchingSink::bind(const SchemaPtr& schema) const {
  return make_row_encoder(*store, schema->traits().table);
}

void BatchingSink::admit(const Stream& stream) {
  const auto [owner, is_free] = owners_.emplace(store->table_name(stream.name), stream.name);
  if (owner->second != stream.name) throw shared_table(owner->first, owner->second, stream.name);
}

void BatchingSink::declare(const Stream& stream) {
  const TablePtr& table = stream.schema->traits().table;
  const bool is_new = !table->is_stored && !batcher.is_declared(stream.name);
  batcher.declare(stream.id, Lineage::of(stream), table);
  if (!is_new || !stream.origin || !syncs.has_versions() || store->mode == LoadMode::replace) return;
  // It starts at the version of its split's other tables, or an old archive would bring a vanished tenant back.
  known_tables();
  const auto active = active_before_.find({stream.source, stream.origin->deriver->name_template()});
  if (active != active_before_.end())
    batcher.activate(stream.source, stream.name, active->second, Change::Action::activate, position_);
}

void BatchingSink::advance(const Chunk& chunk, size_t position) {
  position_ = position;
  // These repeat messages that this run or an earlier one has followed.
  if (chunk.closing || chunk.skipped != nullptr) return;
  const std::vector<TraceEntry>& trace = chunk.encoded->trace;
  if (!trace.empty() && !chunk.batch && std::exchange(input_, chunk.input) != chunk.input)
    follow({TraceEntry::Sort::input, "", 0, 0}, chunk_origin_);
  for (; entries_followed_ < trace.size() && trace[entries_followed_].first <= position; ++entries_followed_)
    follow(trace[entries_followed_], chunk_origin_);
}

void BatchingSink::end_chunk(const Chunk& chunk) {
  advance(chunk, chunk.text.size());
  entries_followed_ = 0;
  chunk_origin_ += chunk.text.size();
  tracker.enter(chunk);
  if (chunk.skipped == nullptr) return;
  const SkippedText& skipped = chunk.step->skipped;
  batcher.pass_over(skipped);
  skipped_streams.insert(skipped_streams.end(), skipped.streams.begin(), skipped.streams.end());
}

void BatchingSink::activate(const std::string& source, const std::string& stream, const Json& message) {
  const int64_t version = activated_[stream] = version_in(message);
  batcher.activate(source, stream, version, syncs.last_activation(source), position_);
}

std::vector<Lineage> BatchingSink::absent_tables(const std::string& source) {
  known_tables();
  std::vector<Lineage>& lineages = derived_before_[source];
  std::erase_if(lineages, [this](const Lineage& lineage) { return batcher.is_declared(lineage.stream); });
  return lineages;
}

void BatchingSink::end_input(const std::function<bool(const Lineage&)>& would_derive) {
  const bool replaces = store->mode == LoadMode::replace;
  if (!replaces && !may_finish_other_syncs()) return;
  std::vector<Lineage> absent;
  for (const auto& [lineage, notes] : known_tables()) {
    if (batcher.is_declared(lineage.stream) || !would_derive(lineage)) continue;
    const TableNotes::Versions versions = notes.versions.value_or(TableNotes::Versions());
    const auto activated = activated_.find(lineage.stream);
    const bool is_reached =
        activated != activated_.end() && !is_older(activated->second, versions.active.value_or(no_version));
    if (replaces && !is_reached && !lineage.splits.empty()) absent.push_back(lineage);
    if (!replaces && versions.waiting) batcher.reach(lineage, false);
  }
  for (const Lineage& lineage : absent_tables_to_empty(*store, std::move(absent))) batcher.reach(lineage, true);
}

bool BatchingSink::recalls(const std::string& source, const std::string& fact) {
  return std::ranges::any_of(known_tables(), [&](const KnownTable& table) {
    return table.lineage.source == source && table.notes.facts.contains(fact);
  });
}

const std::vector<KnownTable>& BatchingSink::known_tables() {
  if (known_tables_) return *known_tables_;
  for (const KnownTable& table : known_tables_.emplace(store->survey())) {
    const auto& [lineage, notes] = table;
    if (lineage.splits.empty()) continue;
    derived_before_[lineage.source].push_back(lineage);
    if (!notes.versions || !notes.versions->active) continue;
    const int64_t version = *notes.versions->active;
    int64_t& newest =
        active_before_.try_emplace({lineage.source, lineage.splits.back().name_template}, version).first->second;
    if (is_older(newest, version)) newest = version;
  }
  return *known_tables_;
}

}  // namespace distributary
