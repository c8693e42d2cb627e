#include "engine/table/table_sink.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <unordered_map>
#include <utility>

#include "engine/flow/job.h"
#include "engine/json/strings.h"
#include "engine/table/batcher.h"
#include "engine/table/encoded_rows.h"
#include "engine/table/loader.h"

namespace distributary {
namespace {

using Clock = std::chrono::steady_clock;

const std::vector<std::string> mode_names{"append", "upsert", "replace"};

int64_t version_in(const Json& activation) {
  if (const std::optional<int64_t> version = activation["version"].to_integer()) return *version;
  throw Error::data(
      {fmt::format("the version {} of an ACTIVATE_VERSION is not a 64-bit integer", activation["version"].dump()),
       "correct the message"});
}

class TableSink final : public Sink {
 public:
  TableSink(std::shared_ptr<TableStore> store, const OutputRequest& request, std::chrono::milliseconds interval,
            bool erases)
      : store_(std::move(store)),
        interval_(interval),
        has_load_id_(request.load_id.has_value()),
        batcher_(progress_, request.load_id, erases),
        loader_(*store_, progress_, request) {}

  [[nodiscard]] std::string describe() const override {
    const std::optional<LoadMode> mode = store_->mode;
    return fmt::format("{}, mode {}", store_->describe(),
                       mode ? mode_names[static_cast<size_t>(*mode)] : "upsert with a key, else append");
  }
  [[nodiscard]] std::shared_ptr<TableStore> tables() const override { return store_; }
  [[nodiscard]] std::unique_ptr<Encoded> make_encoded() const override { return std::make_unique<EncodedRows>(); }
  [[nodiscard]] std::unique_ptr<Step> bind(const SchemaPtr& schema) const override {
    return make_row_encoder(*store_, schema->traits().table);
  }

  void start(FileClaims& /*claims*/) override {
    store_->open();
    if (!has_load_id_) return;
    // A pipe cannot be read again, so its marks must be known as it passes them.
    derived_before();
    for (const Mark& mark : store_->take_marks()) progress_.learn(mark);
  }

  void admit(const Stream& stream) override {
    const auto [owner, is_free] = owners_.emplace(store_->table_name(stream.name), stream.name);
    if (owner->second != stream.name) throw shared_table(owner->first, owner->second, stream.name);
  }

  void advance(const Encoded& /*encoded*/, size_t position) override { position_ = position; }
  void declare(const Stream& stream) override {
    batcher_.declare(stream.id, Lineage::of(stream), stream.schema->traits().table);
  }
  void activate(const std::string& stream, const Json& message) override {
    batcher_.activate(stream, version_in(message), position_);
  }

  std::vector<Lineage> absent_tables(const std::string& source) override {
    std::vector<Lineage>& lineages = derived_before()[source];
    std::erase_if(lineages, [this](const Lineage& lineage) { return batcher_.is_declared(lineage.stream); });
    return lineages;
  }

  void write(const Chunk& chunk) override {
    has_failed_ = true;
    Batch& batch = batcher_.batch();
    const Clock::time_point now = Clock::now();
    if (batch.bytes == 0) batch_started_ = now;
    if (chunk.text.size() != 0) last_input_ = now;
    batcher_.add(chunk);
    if (batch.bytes_in_memory() + loader_.bytes_in_memory() >= store_->limits.bytes_in_memory) loader_.wait();
    if (loader_.is_idle() && is_due(batch, now)) {
      loader_.submit(batcher_.take());
    } else if (batch.bytes_in_memory() >= store_->limits.bytes_in_memory) {
      batch.spill();
    }
    has_failed_ = false;
  }

  void commit() override {
    has_failed_ = true;
    batcher_.finish();
    loader_.submit(batcher_.take());
    loader_.wait();
    store_->finish();
  }

  void salvage() override {
    if (!has_failed_ && store_->mode != LoadMode::replace) loader_.submit(batcher_.take());
    loader_.wait();
  }

  void amend(Summary& summary) const override {
    for (auto& [name, records] : summary.streams) {
      const auto found = loader_.unwritten().find(name);
      if (found == loader_.unwritten().end()) continue;
      const auto [superseded, already_loaded] = found->second;
      records -= superseded + already_loaded;
      summary.written -= superseded + already_loaded;
      summary.superseded += superseded;
      summary.already_loaded += already_loaded;
    }
  }

 private:
  using BySource = std::unordered_map<std::string, std::vector<Lineage>>;

  BySource& derived_before() {
    if (derived_before_) return *derived_before_;
    BySource& derived = derived_before_.emplace();
    for (Lineage& lineage : store_->survey()) {
      if (!lineage.splits.empty()) derived[lineage.source].push_back(std::move(lineage));
    }
    return derived;
  }

  [[nodiscard]] bool is_due(const Batch& batch, Clock::time_point now) const {
    constexpr size_t most_spilled = size_t{4} << 30;
    constexpr std::chrono::seconds silence(2);
    if (batch.bytes == 0 || store_->mode == LoadMode::replace) return false;
    const size_t worthwhile = store_->limits.bytes_for_commit + batch.tables.size() * store_->limits.bytes_for_table;
    return batch.bytes >= std::min(worthwhile, most_spilled) || now - batch_started_ >= interval_ ||
           now - last_input_ >= silence;
  }

  std::shared_ptr<TableStore> store_;
  std::chrono::milliseconds interval_;
  bool has_load_id_;
  std::unordered_map<std::string, std::string> owners_;  // Of table names.
  std::optional<BySource> derived_before_;
  size_t position_ = 0;
  Clock::time_point batch_started_;
  Clock::time_point last_input_;
  bool has_failed_ = false;  // Then later rows must not be committed, as earlier ones may not have been.
  Progress progress_;
  Batcher batcher_;
  Loader loader_;
};

}  // namespace

std::unique_ptr<Sink> make_table_sink(Options& options, const OutputRequest& request,
                                      std::shared_ptr<TableStore> store) {
  store->mode = options.choice<LoadMode>("mode", mode_names);
  const std::chrono::milliseconds interval(
      options.integer("commit_interval_ms", 0).value_or(store->limits.commit_interval_ms));
  const bool erases = options.index_in("deletions", {"delete", "keep"}) != 1U;
  return std::make_unique<TableSink>(std::move(store), request, interval, erases);
}

}  // namespace distributary
