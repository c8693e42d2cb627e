#include "engine/table/table_sink.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <deque>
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

Lineage lineage_of(const Stream& stream) {
  Lineage lineage{stream.name, stream.source, "", {}};
  for (const Origin* origin = stream.origin.get(); origin != nullptr; origin = origin->previous.get()) {
    lineage.unsplit_name = origin->parent;
    lineage.templates.push_back(origin->deriver->name_template());
  }
  return lineage;
}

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
        batcher_(progress_, request.load_id, erases),
        loader_(*store_, progress_, request.reload) {}

  [[nodiscard]] std::string describe() const override {
    return fmt::format(
        "{}, mode {}", store_->describe(),
        store_->mode ? mode_names[static_cast<size_t>(*store_->mode)] : "upsert with a key, else append");
  }
  [[nodiscard]] std::shared_ptr<TableStore> tables() const override { return store_; }
  [[nodiscard]] std::unique_ptr<Encoded> make_encoded() const override { return std::make_unique<EncodedRows>(); }
  [[nodiscard]] std::unique_ptr<Step> bind(const SchemaPtr& schema) const override {
    return make_row_encoder(*store_, schema->traits().table);
  }

  void start(FileClaims& /*claims*/) override {
    TableStore::Past past = store_->open();
    for (const Mark& mark : past.marks) progress_.learn(mark);
    for (Lineage& lineage : past.lineages) {
      if (!lineage.unsplit_name.empty()) derived_before_[lineage.source].push_back(std::move(lineage));
    }
  }

  void admit(const Stream& stream) override {
    const auto [owner, is_free] = owners_.emplace(store_->table_name(stream.name), stream.name);
    if (owner->second != stream.name) throw shared_table(owner->first, owner->second, stream.name);
  }

  void advance(const Encoded& /*encoded*/, size_t position) override { position_ = position; }
  void declare(const Stream& stream) override {
    batcher_.declare(stream.id, lineage_of(stream), stream.schema->traits().table);
  }
  void activate(const std::string& stream, const Json& message) override {
    batcher_.activate(stream, version_in(message), position_);
  }

  void activate_absent(const SplitFamily& family, const Json& message) override {
    const auto is_ours = [&](const std::string& name_template) {
      return std::ranges::count(family.templates, name_template) != 0;
    };
    for (const Lineage& lineage : derived_before_[family.source]) {
      if (lineage.unsplit_name == family.unsplit_name && std::ranges::all_of(lineage.templates, is_ours) &&
          !batcher_.is_declared(lineage.stream)) {
        activate(lineage.stream, message);
      }
    }
  }

  void write(const Chunk& chunk) override {
    has_failed_ = true;
    if (batcher_.bytes() == 0) batch_started_ = Clock::now();
    batcher_.add(chunk);
    // An idle destination gets work early, but only as much as is worth a transaction.
    const size_t worthwhile = store_->limits.batch_bytes / 8 + batcher_.tables() * (size_t{64} << 10);
    const bool is_due = batcher_.bytes() >= worthwhile || Clock::now() - batch_started_ >= interval_;
    const bool is_idle = loader_.is_idle();
    if (batcher_.bytes() != 0 && (batcher_.bytes() >= store_->limits.batch_bytes || (is_idle && is_due)))
      loader_.submit(batcher_.take());
    has_failed_ = false;
  }

  void commit() override {
    has_failed_ = true;
    batcher_.finish();
    loader_.submit(batcher_.take());
    loader_.wait();
  }

  void salvage() override {
    if (!has_failed_) loader_.submit(batcher_.take());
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
  std::shared_ptr<TableStore> store_;
  std::chrono::milliseconds interval_;
  std::unordered_map<std::string, std::string> owners_;                   // Of table names.
  std::unordered_map<std::string, std::vector<Lineage>> derived_before_;  // By source.
  size_t position_ = 0;
  Clock::time_point batch_started_;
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
