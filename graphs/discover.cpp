#include "graphs/discover.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <unordered_map>
#include <utility>

#include "engine/flow/replay.h"
#include "engine/json/strings.h"
#include "engine/singer/message_rules.h"
#include "graphs/catalog_entry.h"
#include "graphs/job_builder.h"
#include "stages/archive/archive.h"

namespace distributary {
namespace {

bool has_readable_files(const Json& batch) {
  try {
    return std::ranges::all_of(batch_files(batch).paths, [](const std::string& path) {
      std::error_code unreachable;
      return std::filesystem::exists(path, unreachable);
    });
  } catch (const Error&) {
    return false;
  }
}

// The engine counts the records, so all that a chunk leaves behind is whose batches were not read.
struct UnreadBatches final : Encoded {
  std::vector<std::string> streams;

  void clear() override { streams.clear(); }
  [[nodiscard]] size_t position() const override { return 0; }
  void add_other(std::string_view text) override {
    const Json message = Json::parse(text).value_or(Json());
    if (message["type"] == "BATCH") streams.push_back(message["stream"].text());
  }
};

class CatalogSink final : public Sink {
 public:
  explicit CatalogSink(const RunControls& controls) : controls_(controls) {}

  [[nodiscard]] std::string describe() const override { return "a catalog"; }
  // An archive often outlives its batch files, and a count is no reason to go without the catalog.
  [[nodiscard]] bool takes_batch(const Json& message) const override { return !has_readable_files(message); }
  [[nodiscard]] std::unique_ptr<Encoded> make_encoded() const override { return std::make_unique<UnreadBatches>(); }
  [[nodiscard]] std::unique_ptr<Step> bind(const SchemaPtr& /*schema*/) const override {
    return std::make_unique<DiscardRecord>();
  }

  void start(FileClaims& claims) override { claims.will_write("-", "the catalog"); }
  void declare(const Stream& stream) override { entry_of(stream.name).add_version(stream.schema); }
  void activate(const std::string& /*source*/, const std::string& stream, const Json& /*message*/) override {
    entry_of(stream);
  }
  void commit() override {}

  void write(const Chunk& chunk) override {
    for (const std::string& stream : static_cast<const UnreadBatches&>(*chunk.encoded).streams) {
      if (!undercounted_.insert(stream).second) continue;
      controls_.warn(
          {fmt::format("the row_count of stream {} leaves out a BATCH whose files cannot be read", quote(stream)),
           "only JSONL files on this machine are counted", chunk.input->name()});
    }
  }

  [[nodiscard]] Json catalog(const Summary& summary) const {
    std::vector<uint64_t> records(entries_.size());
    for (const auto& [name, count] : summary.streams) records[positions_.at(name)] = count;
    Json streams = Json::array();
    for (const CatalogEntry& entry : entries_) streams.items().push_back(entry.build(records[streams.items().size()]));
    Json catalog = Json::object();
    catalog.set("streams", std::move(streams));
    return catalog;
  }

 private:
  CatalogEntry& entry_of(const std::string& stream) {
    const auto [position, is_new] = positions_.emplace(stream, entries_.size());
    return is_new ? entries_.emplace_back(stream) : entries_[position->second];
  }

  const RunControls& controls_;
  std::vector<CatalogEntry> entries_;  // In order of appearance.
  std::unordered_map<std::string, size_t> positions_;
  std::set<std::string> undercounted_;
};

}  // namespace

Json discover(const std::vector<InputItem>& inputs, InputFormat format, const RunControls& controls) {
  Job job;
  if (format != InputFormat::singer) read_bare_records(job, format, default_bare_stream, {});
  job.sink = std::make_unique<CatalogSink>(controls);
  FileClaims claims;
  Summary summary;
  replay(job, open_archive(inputs, format, controls.chunk_bytes, claims), claims, controls, summary);
  return static_cast<const CatalogSink&>(*job.sink).catalog(summary);
}

}  // namespace distributary
