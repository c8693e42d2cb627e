#include "stages/delta/delta_output.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <thread>
#include <unordered_map>
#include <utility>

#include "engine/base/at_once.h"
#include "engine/base/names.h"
#include "engine/base/present.h"
#include "engine/base/unicode.h"
#include "engine/columnar/columnar_store.h"
#include "engine/io/output_file.h"
#include "engine/storage/s3_client.h"
#include "engine/table/table_sink.h"
#include "stages/delta/features.h"
#include "stages/delta/lake_tables.h"
#include "stages/delta/unity/publisher.h"
#include "stages/delta/writer.h"

namespace distributary {
namespace delta {
namespace {

class Store final : public ColumnarStore {
 public:
  // Of the memory, rows that wait take 60%, and writers 30%.
  Store(std::string root, std::optional<Period> partition_by, Compression compression, size_t memory,
        std::optional<UnityTarget> unity)
      // A folder's commits wait for the disk together; those in S3 wait one by one.
      : ColumnarStore(memory, is_in_s3(root) ? 8U : 256U),
        root_(std::move(root)),
        writers_memory_(memory / 10 * 3),
        files_{partition_by, compression, memory / 7, [this](const Problem& problem) { warn_once(problem); }},
        unity_(std::move(unity)) {}

  [[nodiscard]] std::string describe() const override {
    return fmt::format("Delta tables in {}{}", root_.empty() ? "the folder given with -o" : root_,
                       files_.partition_by ? ", by " + period_names[static_cast<size_t>(*files_.partition_by)] : "");
  }

  void open() override {
    if (root_.empty() || is_standard_stream(root_))
      throw Error::configuration(
          {"delta output needs a folder", "set output.path to a folder or to s3://BUCKET/PREFIX, or pass -o"});
    if (unity_) require_unity_catalog(*unity_);
    store_ = store_for(root_);
    tables_.emplace(store_, root_);
  }
  [[nodiscard]] bool is_open() const override { return store_ != nullptr; }

  std::vector<KnownTable> survey() override {
    std::vector<KnownTable> tables;
    for (const std::string& name : table_names()) {
      if (const std::optional<MarkedTable>& known = present(tables_).look_at(name, false).known)
        tables.push_back(*known);
    }
    return tables;
  }

  std::vector<MarkedTable> look_up(std::span<const std::string> streams) override {
    for_each_at_once(streams.size(),
                     [&](size_t at) { std::ignore = present(tables_).look_at(table_name(streams[at]), true); });
    std::vector<MarkedTable> tables;
    for (const std::string& stream : streams) {
      const std::optional<MarkedTable>& known = present(tables_).look_at(table_name(stream), true).known;
      if (!known || known->lineage.stream != stream) continue;
      tables.push_back(*known);
      const std::lock_guard lock(mutex_);
      to_publish_.insert(stream);
    }
    return tables;
  }

  // Another program's table may be past our reading, which matters only if it could be one of several to migrate.
  std::vector<std::string> streams_with_old_marks() override {
    std::vector<std::string> streams;
    std::optional<Error> failure;
    for (const std::string& name : table_names()) {
      try {
        const std::optional<MarkedTable>& known = present(tables_).look_at(name, false).known;
        if (known && !known->marks.old.empty()) streams.push_back(known->lineage.stream);
      } catch (const Error& error) {
        failure = error;
      }
    }
    if (failure && !streams.empty()) throw Error(*failure);
    return streams;
  }

  [[nodiscard]] std::unique_ptr<HistoryStore> history() override { return history_in_folder(store_, root_); }

  [[nodiscard]] size_t writers_for(std::span<const size_t> table_bytes) const override {
    // More than there are cores, as they also wait for their files to be durable.
    const size_t most = std::thread::hardware_concurrency() + (is_in_s3(root_) ? 14U : 1U);
    size_t writers = 0;
    for (size_t needed = 0; writers < std::min(most, table_bytes.size()); ++writers) {
      // The rows, if they were spilled, and the file that they become.
      needed += std::min(table_bytes[writers], files_.row_bytes) * 3 / 2;
      if (writers != 0 && needed > writers_memory_) break;
    }
    return writers;
  }

  [[nodiscard]] std::unique_ptr<TableWriter> writer() override {
    return make_writer(*store_, files_,
                       [this](const std::string& stream) -> Snapshot& { return tables_->snapshot_of(stream); });
  }

  void finish() override {
    if (!unity_) return;
    std::vector<UnityTable> tables;
    for (const std::string& stream : to_publish_) {
      Snapshot& snapshot = present(tables_).snapshot_of(stream);
      snapshot.refresh();
      if (snapshot.exists()) tables.push_back({table_name(stream), snapshot.root(), snapshot.metadata()});
    }
    publish_to_unity(*unity_, tables);
  }

  [[nodiscard]] std::string table_name(const std::string& stream) const override {
    return distributary::table_name(stream);
  }

  [[nodiscard]] std::string column_name(std::string name) const override {
    if (files_.partition_by && to_lower(name) == period_column(*files_.partition_by)) name.insert(0, "_");
    return ColumnarStore::column_name(std::move(name));
  }

  [[nodiscard]] TablePtr find(const std::string& stream) override {
    if (const std::lock_guard lock(mutex_); found_.contains(stream)) return found_[stream];
    TablePtr table;
    if (const LakeTables::FirstLook& look = present(tables_).look_at(table_name(stream), true); look.exists()) {
      const Json metadata = look.metadata_tree();
      check_writable(look.protocol, metadata, look.root);
      const Definition definition(metadata, look.root);
      if (look.known && look.known->lineage.stream != stream)
        throw shared_table(look.root, look.known->lineage.stream, stream);
      table = std::make_shared<Table>(definition.table());
    }
    const std::lock_guard lock(mutex_);
    to_publish_.insert(stream);
    if (table) table = by_fingerprint_.try_emplace(table->fingerprint(), table).first->second;
    return found_.try_emplace(stream, table).first->second;
  }

  [[nodiscard]] Digits digits_in(const std::string& stream, const std::string& column) override {
    Snapshot snapshot(*store_, root_ + '/' + table_name(stream));
    snapshot.refresh();
    return delta::digits_in(snapshot, column);
  }

 private:
  [[nodiscard]] std::vector<std::string> table_names() const {
    std::vector<std::string> names = store_->list(root_, "");
    std::erase_if(names, [this](const std::string& name) { return table_name(name) != name; });
    return names;
  }

  void warn_once(const Problem& problem) {
    if (const std::lock_guard lock(mutex_); !warned_.insert(problem.cause).second) return;
    warn(problem);
  }

  std::string root_;
  size_t writers_memory_;
  FileSettings files_;
  std::optional<UnityTarget> unity_;
  std::shared_ptr<ObjectStore> store_;
  std::mutex mutex_;
  std::unordered_map<std::string, TablePtr> found_;
  std::unordered_map<uint64_t, TablePtr> by_fingerprint_;
  std::optional<LakeTables> tables_;
  std::set<std::string> to_publish_;  // Streams. Not those that only had an ACTIVATE_VERSION for another's table.
  std::set<std::string> warned_;
};

}  // namespace
}  // namespace delta

std::unique_ptr<Sink> make_delta_output(Options& options, const OutputRequest& request) {
  std::string root = request.path.value_or("");
  while (root.size() > 1 && root.ends_with('/')) root.pop_back();
  const std::optional<delta::Period> partition_by = options.choice<delta::Period>("partition_by", delta::period_names);
  const auto compression = options.choice<Compression>("compression", compression_names).value_or(Compression::zstd);
  const auto megabytes = static_cast<size_t>(std::min<int64_t>(options.integer("memory_mb", 16).value_or(512), 8192));
  return make_table_sink(options, request,
                         std::make_shared<delta::Store>(std::move(root), partition_by, compression,
                                                        megabytes * 1'000'000, delta::read_unity_options(options)));
}

}  // namespace distributary
